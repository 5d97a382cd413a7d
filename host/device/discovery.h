#pragma once

#include <vector>

#include "core/device_info.h"
#include "device/opencl.h"

namespace sgemm {

// The devices of every platform, GPUs first. A device's place here is its index.
std::vector<cl::Device> all_devices();

DeviceInfo inspect_device(const cl::Device& device);

}  // namespace sgemm
