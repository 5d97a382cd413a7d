#include "engine/gemm/gpu_path.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"

namespace sgemm {
namespace {

void launch_tiled(const Call& call, const Product& product, ReadyPlan& plan,
                  const cl::Buffer& partials) {
  cl::Kernel& kernel = plan.kernels[0];
  if (kernel() == nullptr)
    kernel = call.programs.kernel(plan.stem, "multiply", fast_defines(call.device, product, plan));
  std::optional<Product> on_copies;
  if (plan.aligns) on_copies = enqueue_aligning(call, product);
  const auto& [shape, alpha, beta, a, b, c] = on_copies ? *on_copies : product;
  set_arguments(kernel, a.buffer, a.strides, b.buffer, b.strides, c.buffer, product.update(),
                partials, plan.schedule);
  call.chain.launch_groups(kernel, plan.schedule.jobs() + plan.schedule.second_units(), plan.items,
                           plan.schedule.sharers == 0);
}

void launch_thin(const Call& call, const Product& product, ReadyPlan& plan,
                 const cl::Buffer& partials) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  const Operand& thin = a_is_wide(shape) ? b : a;
  cl::Kernel& kernel = plan.kernels[0];
  if (kernel() == nullptr)
    kernel = call.programs.kernel(plan.stem, "multiply", fast_defines(call.device, product, plan));
  set_arguments(kernel, a.buffer, a.strides, b.buffer, b.strides, c.buffer, product.update(),
                partials, plan.schedule, cl_int{thin.along_k});
  call.chain.launch_groups(kernel, plan.schedule.jobs(), plan.items, plan.schedule.sharers == 0);
}

void launch_reduce(const Call& call, const Product& product, const Schedule& schedule,
                   const cl::Buffer& partials) {
  constexpr int64_t kItems = 256;
  const int64_t wave = 5 * call.device.compute_units;
  const Reduction reduction = plan_reduction(schedule, kItems, wave, 1);
  cl::Kernel& kernel = call.programs.kernel("kernels/common/reduce", "reduce", {});
  set_arguments(kernel, partials, product.c.buffer, product.update(), schedule, reduction);
  call.chain.launch_groups(kernel, std::min<int64_t>(reduction.jobs, wave), kItems, true);
}

}  // namespace

Reduction plan_reduction(const Schedule& schedule, int64_t items, int64_t wave,
                         int64_t max_item_vectors) {
  if (schedule.sharers == 0) return {};
  constexpr int64_t kSlotsEach = 8;
  const int64_t vectors = int64_t{std::min(schedule.tile_m, schedule.m)} * schedule.tile_n / 4;
  const int64_t room = wave * items / (vectors * schedule.shared_tiles);
  const uint64_t wanted = ceil_div(schedule.sharers / schedule.shared_tiles, kSlotsEach);
  const auto chains = int64_t(std::min(
      {std::bit_ceil(wanted), std::bit_floor<uint64_t>(std::max<int64_t>(room, 1)), uint64_t{32}}));
  const int64_t item_vectors =
      chains > 1
          ? 1
          : std::min(max_item_vectors, ceil_div(vectors * schedule.shared_tiles, wave * items));
  const int64_t jobs_each_tile = ceil_div(vectors * chains, item_vectors * items);
  return {cl_int(chains), cl_int(item_vectors), cl_int(jobs_each_tile),
          cl_int(jobs_each_tile * schedule.shared_tiles)};
}

OperandLayout layout_of(const Product& product) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  return {a.along_k, b.along_k, a.has_aligned_vectors(shape.batch, shape.m),
          b.has_aligned_vectors(shape.batch, shape.n), c.aligned(shape.batch)};
}

bool stores_floats(const KernelPlan& plan, const OperandLayout& layout) {
  return !layout.c_aligned && plan.schedule.whole_tiles > 0;
}

void limit_registers(const DeviceInfo& device, const KernelPlan& plan, Variables& defines) {
  if (plan.wave > device.compute_units) defines[kRegisterLimit] = plan.register_limit(device);
}

Variables with_layout(Variables variables, const OperandLayout& layout) {
  variables.insert({{"A_ALONG_K", int64_t{layout.a_along_k}},
                    {"B_ALONG_K", int64_t{layout.b_along_k}},
                    {"A_ALIGNED", int64_t{layout.a_aligned}},
                    {"B_ALIGNED", int64_t{layout.b_aligned}}});
  return variables;
}

Variables tile_defines(const DeviceInfo& device, const Product& product, const KernelPlan& plan) {
  OperandLayout layout = layout_of(product);
  if (plan.aligns) layout.a_aligned = layout.b_aligned = true;
  Variables defines = with_layout(plan.defines(), layout);
  defines["MERGED"] = int64_t{plan.schedule.merge > 1};
  limit_registers(device, plan, defines);
  return defines;
}

Variables fast_defines(const DeviceInfo& device, const Product& product, const KernelPlan& plan) {
  const Shape& shape = product.shape;
  if (!is_thin(shape)) {
    Variables defines = tile_defines(device, product, plan);
    defines["SCALAR_STORES"] = int64_t{stores_floats(plan, layout_of(product))};
    return defines;
  }
  const Operand& wide = a_is_wide(shape) ? product.a : product.b;
  Variables defines = plan.defines();
  defines.insert({{"THIN", std::min(shape.m, shape.n)},
                  {"A_IS_WIDE", int64_t{a_is_wide(shape)}},
                  {"WIDE_ALONG_K", int64_t{wide.along_k}},
                  {"WIDE_ALIGNED",
                   int64_t{wide.has_aligned_vectors(shape.batch, std::max(shape.m, shape.n))}}});
  return defines;
}

void enqueue_on_gpu(const Call& call, const Product& product, ReadyPlan& plan) {
  const cl::Buffer partials =
      call.workspace.take(Workspace::kPartials, plan.schedule.partial_bytes(), call.chain);
  (is_thin(product.shape) ? launch_thin : launch_tiled)(call, product, plan, partials);
  if (plan.schedule.sharers > 0) launch_reduce(call, product, plan.schedule, partials);
}

}  // namespace sgemm
