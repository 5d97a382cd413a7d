#include "gemm/product.h"

#include <utility>

namespace sgemm {

Product make_product(const Problem& problem, const cl::Buffer& a, const cl::Buffer& b,
                     const cl::Buffer& c) {
  const auto operand = [](const cl::Buffer& buffer, const Strides& strides, bool along_k) {
    return Operand{buffer, {strides.offset, strides.leading, strides.batch}, along_k};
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

bool Operand::aligned(int64_t batch) const {
  const auto host_address = reinterpret_cast<uintptr_t>(buffer.getInfo<CL_MEM_HOST_PTR>());
  return host_address % 16 == 0 && strides.offset % 4 == 0 && strides.line % 4 == 0 &&
         (batch == 1 || strides.batch % 4 == 0);
}

}  // namespace sgemm
