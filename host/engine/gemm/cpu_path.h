#pragma once

#include "engine/gemm/gemm_call.h"
#include "engine/gemm/product.h"

namespace sgemm {

void enqueue_on_cpu(const Call& call, const Product& product, const Variables& parameters);

}  // namespace sgemm
