#pragma once

#include "core/device_info.h"
#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

cl::Event enqueue_on_cpu(Programs& programs, const cl::CommandQueue& queue,
                         const DeviceInfo& device, const Product& product,
                         const Variables& parameters, const Events& after);

}  // namespace sgemm
