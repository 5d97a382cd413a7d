#include "base/arithmetic.h"
#include "engine/gemm/gemm_call.h"
#include "engine/model/fast_plan.h"

namespace sgemm {
namespace {

// `Copy` of kernels/fast/align.cl.
struct KernelCopy {
  Strides from;
  cl_uint lines = 0, length = 0, line_vectors = 0, vectors = 0;
};

// `extent` is the rows of A or the columns of B.
KernelCopy copy_of(const Operand& operand, int64_t extent, const Shape& shape) {
  if (operand.has_aligned_vectors(shape.batch, extent)) return {};
  const int64_t lines = operand.along_k ? extent : shape.k;
  const int64_t length = operand.along_k ? shape.k : extent;
  const int64_t line_vectors = round_up(length, kCopyPadding) / 4;
  return {operand.strides, cl_uint(lines), cl_uint(length), cl_uint(line_vectors),
          cl_uint(shape.batch * lines * line_vectors)};
}

}  // namespace

Product enqueue_aligning(const Call& call, Product product) {
  constexpr int64_t kItems = 256;
  constexpr int64_t kGroupVectors = 2 * kItems;
  const KernelCopy a = copy_of(product.a, product.shape.m, product.shape);
  const KernelCopy b = copy_of(product.b, product.shape.n, product.shape);
  const cl::Buffer copies = call.workspace.take(
      Workspace::kPacked, (int64_t{a.vectors} + b.vectors) * 4 * kFloatBytes, call.chain);
  const int64_t a_groups = ceil_div(a.vectors, kGroupVectors);
  cl::Kernel& kernel = call.programs.kernel("kernels/fast/align", "align", {});
  set_arguments(kernel, product.a.buffer, a, product.b.buffer, b, cl_uint(a_groups), copies);
  call.chain.launch_groups(kernel, a_groups + ceil_div(b.vectors, kGroupVectors), kItems, false);

  const auto use_copy = [&](Operand& operand, const KernelCopy& copy, int64_t first_vector) {
    if (copy.vectors == 0) return;
    const int64_t line = 4 * int64_t{copy.line_vectors};
    operand = {copies, {4 * first_vector, line, line * copy.lines}, operand.along_k};
  };
  use_copy(product.a, a, 0);
  use_copy(product.b, b, a.vectors);
  return product;
}

}  // namespace sgemm
