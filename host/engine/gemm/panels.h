#pragma once

#include <functional>

#include "engine/gemm/product.h"

namespace sgemm {

// Halves the product until each part `fits`, or is a single term, and visits the parts in order.
// The batch is cut first, and then the longest side. A later part along K adds to what is in C.
void for_each_panel(const Product& product, const std::function<bool(const Product&)>& fits,
                    const std::function<void(const Product&)>& visit);

}  // namespace sgemm
