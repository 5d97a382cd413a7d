#pragma once

#include <optional>
#include <vector>

#include "base/device_info.h"
#include "engine/device/opencl.h"

namespace sgemm {

// The devices of every platform, GPUs first. A device's place here is its index. `unlisted` is a
// platform that the loader may not know of.
std::vector<cl::Device> all_devices(const std::optional<cl::Platform>& unlisted = {});

DeviceInfo inspect_device(const cl::Device& device);
// Each with its place in the list as its index.
std::vector<DeviceInfo> inspect_devices(const std::vector<cl::Device>& devices);

}  // namespace sgemm
