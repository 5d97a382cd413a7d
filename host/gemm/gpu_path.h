#pragma once

#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

cl::Event enqueue_on_gpu(Programs& programs, const cl::CommandQueue& queue, const Product& product,
                         Variables parameters, const Events& after);

}  // namespace sgemm
