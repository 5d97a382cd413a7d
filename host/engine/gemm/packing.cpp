#include "engine/gemm/packing.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "engine/model/split_plan.h"

namespace sgemm {
namespace {

// The last tile reads on past the last line, by at most this many.
constexpr int64_t kSpareLines = 256;

int64_t parts_bytes(int64_t lines, int64_t k) {
  return (lines * round_up(k, kKBlockDepth) + kSpareLines * kLayerDepth) * kFloatBytes;
}
int64_t scales_bytes(int64_t lines, int64_t k) {
  return (lines * ceil_div(k, kKBlockDepth) + kSpareLines) * kFloatBytes;
}

KernelSource source_of(const Product& product, bool of_a) {
  const Operand& operand = of_a ? product.a : product.b;
  const int64_t extent = of_a ? product.shape.m : product.shape.n;
  return {.offset = operand.strides.offset,
          .line_stride = operand.along_k ? operand.strides.leading : 1,
          .depth_stride = operand.along_k ? 1 : operand.strides.leading,
          .batch_stride = operand.strides.batch,
          .extent = cl_int(extent),
          .padded = cl_int(round_up(extent, kBlockLines)),
          .along_k = cl_int{operand.along_k},
          .aligned = cl_int{operand.has_aligned_vectors(product.shape.batch, extent)}};
}

// Shares out what the tensor cores leave of the bound of K + 16, in units of u: see docs/split.md.
KernelTolerance tolerance_for(int64_t k) {
  const int64_t quarter_spare = std::max<int64_t>(k - kKBlockDepth, 0) / 4;
  const auto usual_error = int64_t(2 * std::sqrt(double(k)));
  const auto each_element =
      std::bit_floor(uint64_t(std::clamp<int64_t>(std::min(quarter_spare, usual_error), 2, 512)));
  const int64_t lossy_k_blocks = std::min<int64_t>(4 + quarter_spare, 4096);
  return {.lossy_below = 0.5F / float(each_element),
          .need_per_loss = 0x1p14F * float(std::min(k, kKBlockDepth)) / float(lossy_k_blocks)};
}

}  // namespace

SplitOperands::SplitOperands(const Product& product, const KernelPlan& plan)
    : row_buffer(is_transposed(plan.parameters) ? product.b.buffer : product.a.buffer),
      column_buffer(is_transposed(plan.parameters) ? product.a.buffer : product.b.buffer),
      rows(source_of(product, !is_transposed(plan.parameters))),
      columns(source_of(product, is_transposed(plan.parameters))),
      tolerance(tolerance_for(product.shape.k)) {}

int64_t packing_bytes(const Shape& shape, const Variables& parameters) {
  const int64_t lines = packed_lines(shape, parameters);
  return lines == 0 ? 0 : parts_bytes(lines, shape.k) + scales_bytes(lines, shape.k);
}

bool can_pack(const Shape& shape, const Variables& parameters) {
  const int64_t lines = packed_lines(shape, parameters);
  return lines <= (1 << 26) && lines / kBlockLines * ceil_div(shape.k, kKBlockDepth) <= (1 << 26);
}

Packed enqueue_packing(const Call& call, const Shape& shape, const SplitOperands& operands,
                       const KernelPlan& plan, bool emulated, const cl::Buffer& status) {
  constexpr int64_t kItems = 256;
  constexpr int64_t kSampleGroups = 8;
  // With fewer lines for each core, a work-group's walk through K would outlast the packing.
  constexpr int64_t kLinesWorthSampling = 16;
  const int64_t lines = packed_lines(shape, plan.parameters);
  if (lines == 0) return {};
  const auto groups_for = [&](const KernelSource& source) {
    return ceil_div(shape.batch * source.padded / kBlockLines * ceil_div(shape.k, kKBlockDepth),
                    kItems / 32);
  };
  const int64_t samples =
      lines >= kLinesWorthSampling * call.device.compute_units ? kSampleGroups : 0;
  const int64_t row_groups = plan.parameters.at("PACKED") == 2 ? groups_for(operands.rows) : 0;
  Packed packed{call.workspace.take(Workspace::kPacked, parts_bytes(lines, shape.k), call.chain),
                call.workspace.take(Workspace::kScales, scales_bytes(lines, shape.k), call.chain)};
  cl::Kernel& kernel =
      call.programs.kernel("kernels/split/pack", "pack", {{"EMULATED", int64_t{emulated}}});
  set_arguments(kernel, operands.row_buffer, operands.rows, operands.column_buffer,
                operands.columns, cl_int(shape.batch), cl_int(shape.k), operands.tolerance,
                cl_uint(samples), cl_uint(row_groups), packed.parts, packed.scales, status,
                cl_int{call.workspace.status_parity()});
  call.chain.launch_groups(kernel, samples + row_groups + groups_for(operands.columns), kItems,
                           false);
  return packed;
}

}  // namespace sgemm
