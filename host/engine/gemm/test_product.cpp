#include "engine/gemm/test_product.h"

#include "base/arithmetic.h"

namespace sgemm {
namespace {

// A has low FP16 parts at even depths and B at odd ones, so all three products of `split` count and
// none rounds. The first depth of B is zero, so that a huge element of A may meet it.
float test_element(Matrix matrix, int64_t line, int64_t k) {
  const int64_t mixed = line * 37 + k * 101 + line * k + (line * k) % 11;
  if (matrix == kB && k == 0) return 0;
  // Further on they are small, so that no sum outgrows FP32.
  if (k >= 512) return float(mixed % 7 - 3);
  return float(k % 2 == matrix ? 2049 + mixed % 1000 * 2 : mixed % 7 - 3);
}

// The lines of A or B through the batch, each whole.
std::vector<float> test_lines(Matrix matrix, int64_t count, int64_t depth) {
  std::vector<float> values(count * depth);
  for (int64_t i = 0; i < std::ssize(values); i++)
    values[i] = test_element(matrix, i / depth, i % depth);
  return values;
}

cl::Buffer upload(const cl::Context& context, std::vector<float> values) {
  return {context, CL_MEM_COPY_HOST_PTR, values.size() * kFloatBytes, values.data()};
}

Operand stored_operand(const cl::Context& context, const std::vector<float>& lines, int64_t extent,
                       int64_t depth, bool along_k, bool aligned) {
  const int64_t offset = aligned ? 0 : 1;
  std::vector<float> stored(offset + lines.size());
  for (int64_t i = 0; i < std::ssize(lines); i++) {
    const int64_t within = i % (extent * depth);
    stored[offset + (along_k ? i : i - within + within % depth * extent + within / depth)] =
        lines[i];
  }
  return {upload(context, std::move(stored)),
          {offset, along_k ? depth : extent, extent * depth},
          along_k};
}

}  // namespace

bool comes_out_right(Programs& programs, const DeviceInfo& device, const TestProduct& test,
                     const std::function<void(const Call&, const Product&)>& enqueue,
                     const std::function<bool(const Workspace&)>& then) {
  const auto [m, n, depth, batch] = test.shape;
  std::vector<float> a = test_lines(kA, batch * m, depth);
  const std::vector<float> b = test_lines(kB, batch * n, depth);
  if (test.has_hard_row) a[0] = 0x1p100F;
  std::vector<float> c(batch * m * n);
  std::vector<float> expected(c.size());
  for (int64_t i = 0; i < std::ssize(c); i++) {
    const float* row = &a[i / n * depth];
    const float* column = &b[(i / (m * n) * n + i % n) * depth];
    int64_t sum = 0;
    for (int64_t k = 1; k < depth; k++) sum += int64_t(row[k] * column[k]);
    c[i] = float(2 * (i % 5));
    expected[i] = 2 * float(sum) - c[i];
  }
  const cl::Context& context = programs.context();
  const auto [a_along_k, b_along_k, a_aligned, b_aligned, c_aligned] = test.layout;
  const Product product{test.shape,
                        2,
                        -1,
                        stored_operand(context, a, m, depth, a_along_k, a_aligned),
                        stored_operand(context, b, n, depth, b_along_k, b_aligned),
                        {upload(context, c), {0, n, m * n}, false, c_aligned}};
  const cl::CommandQueue queue(context, programs.device());
  Workspace workspace(queue);
  Chain chain(queue, {});
  enqueue({device, programs, workspace, chain}, product);
  chain.read(product.c.buffer, c.size() * kFloatBytes, c.data());
  return c == expected && (!then || then(workspace));
}

bool runs_long_loops(Programs& programs) {
  constexpr cl_uint kRounds = 70'000;  // Mesa's llvmpipe stops at 65,535
  cl_uint counted = 0;
  const cl::Buffer counter(programs.context(), CL_MEM_COPY_HOST_PTR, sizeof counted, &counted);
  cl::Kernel& kernel = programs.kernel("kernels/common/count", "count", {});
  set_arguments(kernel, counter, kRounds);
  const cl::CommandQueue queue(programs.context(), programs.device());
  Chain chain(queue, {});
  chain.launch_groups(kernel, 1, 1, false);
  chain.read(counter, sizeof counted, &counted);
  return counted == kRounds;
}

}  // namespace sgemm
