#pragma once

#include "core/device_info.h"
#include "core/shape.h"
#include "kernel/expression.h"

// What `fast` runs with where there is no tuning.

namespace sgemm {

// The tuning parameters of kernels/fast/cpu.cl that suit the device's vector width.
Variables cpu_parameters(const DeviceInfo& device);

// The tuning parameters of kernels/fast/gpu.cl that suit the shape.
Variables gpu_parameters(const DeviceInfo& device, const Shape& shape);

}  // namespace sgemm
