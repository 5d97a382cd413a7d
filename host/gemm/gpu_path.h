#pragma once

#include "core/device_info.h"
#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

// The tuning parameters of kernels/fast/gpu.cl that suit the shape.
Variables gpu_parameters(const DeviceInfo& device, const Shape& shape);

cl::Event enqueue_on_gpu(Programs& programs, const cl::CommandQueue& queue, const Product& product,
                         Variables parameters, const Events& after);

}  // namespace sgemm
