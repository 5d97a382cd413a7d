#pragma once

#include "core/device_info.h"
#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

// The tuning parameters of kernels/fast/cpu.cl that suit the device's vector width.
Variables cpu_parameters(const DeviceInfo& device);

cl::Event enqueue_on_cpu(Programs& programs, const cl::CommandQueue& queue,
                         const DeviceInfo& device, const Product& product,
                         const Variables& parameters, const Events& after);

}  // namespace sgemm
