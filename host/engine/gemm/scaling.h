#pragma once

#include "engine/gemm/gemm_call.h"
#include "engine/gemm/product.h"

namespace sgemm {

// C = beta * C: all that is left of a product whose alpha or K is zero.
void enqueue_scaling(const Call& call, const Product& product);

}  // namespace sgemm
