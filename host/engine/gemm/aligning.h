#pragma once

#include "engine/gemm/gemm_call.h"
#include "engine/gemm/product.h"

namespace sgemm {

// Queues a copy, into the workspace, of each operand that cannot be read in whole aligned vectors.
// Returns the product that has the copies in their place.
Product enqueue_aligning(const Call& call, Product product);

}  // namespace sgemm
