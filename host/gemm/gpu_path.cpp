#include "gemm/gpu_path.h"

#include <algorithm>
#include <bit>

#include "core/arithmetic.h"

namespace sgemm {
namespace {

// Whether each of an operand's quads is whole, and can be moved as a float4.
int64_t has_aligned_quads(const Operand& operand, int64_t batch, int64_t lines) {
  return int64_t{operand.aligned(batch) && (operand.along_k || lines % 4 == 0)};
}

bool is_narrow(const Operand& operand) { return !operand.along_k && operand.strides.line < 3; }

void launch_tiled(const Call& call, const Product& product, ReadyPlan& plan,
                  const cl::Buffer& partials, const cl::Buffer& verdict) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  const Schedule& schedule = plan.schedule;
  const int64_t a_aligned = has_aligned_quads(a, shape.batch, shape.m);
  const int64_t b_aligned = has_aligned_quads(b, shape.batch, shape.n);
  const int64_t narrow = int64_t{is_narrow(a) || is_narrow(b)};
  const int64_t one_turn = int64_t{verdict() == nullptr && !schedule.has_second_pieces()};
  cl::Kernel& kernel = plan.kernels[{a_aligned, b_aligned, narrow, one_turn}];
  if (kernel() == nullptr) {
    Variables defines = plan.defines();
    defines.insert({{"A_ALONG_K", int64_t{a.along_k}},
                    {"B_ALONG_K", int64_t{b.along_k}},
                    {"A_ALIGNED", a_aligned},
                    {"B_ALIGNED", b_aligned},
                    {"NARROW", narrow},
                    {"MERGED", int64_t{schedule.merge > 1}},
                    {"ONE_TURN", one_turn}});
    kernel = call.programs.kernel(plan.stem, "multiply", defines);
  }
  set_arguments(kernel, a.buffer, a.strides, b.buffer, b.strides, c.buffer, product.update(),
                partials, schedule, verdict);
  // Behind `split` the groups mostly leave at once, and one wave of them is soonest gone.
  const int64_t groups =
      verdict() == nullptr ? schedule.jobs() : std::min(schedule.jobs(), plan.wave);
  call.chain.launch_groups(kernel, groups, plan.items, schedule.sharers == 0);
}

void launch_thin(const Call& call, const Product& product, ReadyPlan& plan,
                 const cl::Buffer& partials, const cl::Buffer& verdict) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  const Operand& wide = a_is_wide(shape) ? a : b;
  const Operand& thin = a_is_wide(shape) ? b : a;
  const int64_t aligned = has_aligned_quads(wide, shape.batch, std::max(shape.m, shape.n));
  cl::Kernel& kernel = plan.kernels[{aligned}];
  if (kernel() == nullptr) {
    Variables defines = plan.defines();
    defines.insert({{"THIN", std::min(shape.m, shape.n)},
                    {"A_IS_WIDE", int64_t{a_is_wide(shape)}},
                    {"WIDE_ALONG_K", int64_t{wide.along_k}},
                    {"WIDE_ALIGNED", aligned}});
    kernel = call.programs.kernel(plan.stem, "multiply", defines);
  }
  set_arguments(kernel, a.buffer, a.strides, b.buffer, b.strides, c.buffer, product.update(),
                partials, plan.schedule, verdict, cl_int{thin.along_k});
  call.chain.launch_groups(kernel, plan.schedule.jobs(), plan.items, plan.schedule.sharers == 0);
}

}  // namespace

OperandLayout layout_of(const Product& product) {
  const Shape& shape = product.shape;
  return {product.a.along_k, product.b.along_k,
          has_aligned_quads(product.a, shape.batch, shape.m) != 0 &&
              has_aligned_quads(product.b, shape.batch, shape.n) != 0};
}

void enqueue_on_gpu(const Call& call, const Product& product, ReadyPlan& plan,
                    const cl::Buffer& verdict) {
  const cl::Buffer partials =
      call.workspace.take(Workspace::kPartials, plan.schedule.partial_bytes(), call.chain);
  (is_thin(product.shape) ? launch_thin : launch_tiled)(call, product, plan, partials, verdict);
  enqueue_reduce(call, product, plan.schedule, partials, verdict, false);
}

void enqueue_reduce(const Call& call, const Product& product, const Schedule& schedule,
                    const cl::Buffer& partials, const cl::Buffer& verdict, bool for_tensor_cores) {
  if (schedule.sharers == 0) return;
  constexpr int64_t kItems = 256;
  constexpr int64_t kGroupsEachUnit = 5;
  constexpr int64_t kSlotsEach = 8;
  const uint64_t wanted = ceil_div(schedule.sharers / schedule.shared_tiles, kSlotsEach);
  const auto teams = int64_t(std::min<uint64_t>(std::bit_ceil(wanted), 32));
  const int64_t quads = int64_t{std::min(schedule.tile_m, schedule.m)} * schedule.tile_n / 4;
  cl::Kernel& kernel = call.programs.kernel("kernels/common/reduce", "reduce", {});
  set_arguments(kernel, partials, product.c.buffer, product.update(), schedule, cl_int(teams),
                verdict, cl_int{for_tensor_cores});
  const int64_t groups =
      std::min(ceil_div(quads * teams, kItems),
               ceil_div(kGroupsEachUnit * call.device.compute_units, schedule.shared_tiles));
  call.chain.launch(kernel, cl::NDRange(groups * kItems, schedule.shared_tiles),
                    cl::NDRange(kItems, 1), !for_tensor_cores);
}

}  // namespace sgemm
