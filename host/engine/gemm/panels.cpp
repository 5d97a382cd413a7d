#include "engine/gemm/panels.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace sgemm {
namespace {

// Cuts at a multiple of 64 where it can, which keeps tiles whole and vectors aligned.
int64_t first_half(int64_t size) {
  constexpr int64_t kEven = 64;
  return size > kEven ? round_up(size / 2, kEven) : size / 2;
}

void skip(Operand& operand, int64_t count, bool along_k) {
  operand.strides.offset += count * (operand.along_k == along_k ? 1 : operand.strides.leading);
}

std::pair<Product, Product> halves(const Product& product) {
  const auto [m, n, k, batch] = product.shape;
  Product first = product;
  Product second = product;
  const auto cut = [&](int64_t Shape::*size, int64_t at) {
    first.shape.*size = at;
    second.shape.*size -= at;
    return at;
  };
  if (batch > 1) {
    const int64_t at = cut(&Shape::batch, batch / 2);
    for (Operand* operand : {&second.a, &second.b, &second.c})
      operand->strides.offset += at * operand->strides.batch;
  } else if (m >= std::max(n, k)) {
    const int64_t at = cut(&Shape::m, first_half(m));
    skip(second.a, at, false);
    second.c.strides.offset += at * second.c.strides.leading;
  } else if (n >= k) {
    const int64_t at = cut(&Shape::n, first_half(n));
    skip(second.b, at, false);
    second.c.strides.offset += at;
  } else {
    const int64_t at = cut(&Shape::k, first_half(k));
    skip(second.a, at, true);
    skip(second.b, at, true);
    second.beta = 1;
  }
  return {first, second};
}

}  // namespace

void for_each_panel(const Product& product, const std::function<bool(const Product&)>& fits,
                    const std::function<void(const Product&)>& visit) {
  if (fits(product) || product.shape == Shape{1, 1, 1}) {
    visit(product);
    return;
  }
  const auto parts = halves(product);
  for_each_panel(parts.first, fits, visit);
  for_each_panel(parts.second, fits, visit);
}

}  // namespace sgemm
