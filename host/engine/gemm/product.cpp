#include "engine/gemm/product.h"

#include <utility>

namespace sgemm {

Product make_product(const Problem& problem, const cl::Buffer& a, const cl::Buffer& b,
                     const cl::Buffer& c) {
  const auto operand = [](const cl::Buffer& buffer, const Strides& strides, bool along_k) {
    const void* memory = buffer() != nullptr ? buffer.getInfo<CL_MEM_HOST_PTR>() : nullptr;
    return Operand{buffer, strides, along_k, reinterpret_cast<uintptr_t>(memory) % 16 == 0};
  };
  Product product{problem.shape,
                  problem.alpha,
                  problem.beta,
                  operand(a, problem.a, problem.by_rows(kA)),
                  operand(b, problem.b, !problem.by_rows(kB)),
                  operand(c, problem.c, false)};
  // A column-major C is the row-major transpose, op(B)' * op(A)'.
  if (!problem.by_rows(kC)) {
    std::swap(product.a, product.b);
    std::swap(product.shape.m, product.shape.n);
  }
  return product;
}

}  // namespace sgemm
