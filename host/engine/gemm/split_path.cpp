#include "engine/gemm/split_path.h"

#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "engine/gemm/packing.h"
#include "engine/model/split_plan.h"

namespace sgemm {
namespace {

// kernels/split/status.cl explains both.
constexpr int64_t kStatusBytes = 48;
int64_t microtiles_of(const Shape& shape) {
  return shape.batch * ceil_div(shape.m, 4) * ceil_div(shape.n, 8);
}

// See PASSES in kernels/split/repair.cl.
std::vector<cl::Kernel*> repair_kernels(const Call& call, const Product& product, ReadyPlan& plan,
                                        bool emulated) {
  std::vector<cl::Kernel*> kernels;
  for (const int passes : emulated ? std::vector{1, 2, 4} : std::vector{7}) {
    cl::Kernel& kernel = plan.kernels[passes];
    kernels.push_back(&kernel);
    if (kernel() != nullptr) continue;
    Variables defines = tile_defines(call.device, product, plan);
    defines["PASSES"] = passes;
    kernel = call.programs.kernel("kernels/split/repair", "repair", defines);
  }
  return kernels;
}

}  // namespace

KernelBuild multiply_build(const DeviceInfo& device, const KernelPlan& plan,
                           const OperandLayout& layout, bool emulated) {
  Variables defines = plan.defines();
  const int64_t packed = defines.at("PACKED");
  defines["EMULATED"] = int64_t{emulated};
  defines["STAGES"] = stages_that_fit(device, defines);
  const auto describe_operand = [&](const std::string& role, bool is_a) {
    defines[role + "_ALONG_K"] = int64_t{is_a ? layout.a_along_k : layout.b_along_k};
    defines[role + "_ALIGNED"] = int64_t{is_a ? layout.a_aligned : layout.b_aligned};
  };
  if (packed < 2) describe_operand("ROWS", !is_transposed(defines));
  if (packed < 1) describe_operand("COLUMNS", is_transposed(defines));
  if (has_producer(defines)) return {"kernels/split/wgmma", defines};
  limit_registers(device, plan, defines);
  return {packed == 0 ? "kernels/split/stream" : "kernels/split/mma", defines};
}

SplitPlans make_split_plans(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                            bool has_wgmma, const Variables& overrides, const OperandLayout& layout,
                            bool emulated) {
  const Variables soonest_compiled = {{"TILE_M", 32}, {"TILE_N", 32}, {"TILE_K", 8},
                                      {"ITEM_M", 4},  {"ITEM_N", 4},  {"TEAMS", 1}};
  const KernelPlan repair =
      plan_repair(device, machine, shape, emulated ? soonest_compiled : Variables{}, layout);
  return {{plan_split(device, machine, shape, has_wgmma, overrides, layout)},
          {repair},
          most_microtiles(machine, repair)};
}

bool can_split(const Shape& shape) {
  // The flags start as zeros from the host's memory, so they are kept to 64 MiB.
  return shape.k <= (1 << 23) && microtiles_of(shape) <= (1 << 24);
}

void enqueue_split(const Call& call, const Product& product, SplitPlans& plans, bool emulated,
                   bool first_panel) {
  constexpr int64_t kMaxItemVectors = 4;
  const auto& [shape, alpha, beta, a, b, c] = product;
  const Schedule& schedule = plans.multiply.schedule;
  const SplitOperands operands(product, plans.multiply);
  cl::Kernel& multiply = plans.multiply.kernels[0];
  if (multiply() == nullptr) {
    const auto [stem, defines] =
        multiply_build(call.device, plans.multiply, layout_of(product), emulated);
    multiply = call.programs.kernel(stem, "multiply", defines);
  }
  // Built before anything is queued, so that a failure leaves C as it was.
  const std::vector<cl::Kernel*> repairs = repair_kernels(call, product, plans.repair, emulated);
  Workspace& workspace = call.workspace;
  const cl::Buffer partials =
      workspace.take(Workspace::kPartials, schedule.partial_bytes(), call.chain);
  const cl::Buffer flags = workspace.take(
      Workspace::kFlags, microtiles_of(shape) * int64_t{sizeof(cl_uint)}, call.chain);
  const cl::Buffer status = workspace.take(Workspace::kStatus, kStatusBytes, call.chain);
  const cl_int parity = workspace.status_parity();

  const Packed packed = enqueue_packing(call, shape, operands, plans.multiply, emulated, status);
  set_arguments(multiply, operands.row_buffer, operands.rows, operands.column_buffer,
                operands.columns, packed.parts, packed.scales, operands.tolerance, c.buffer,
                product.update(), partials, schedule, flags, status, parity, cl_int{first_panel});
  // Only wgmma.cl gains by staying from tile to tile.
  const bool stays = has_producer(plans.multiply.parameters);
  call.chain.launch_groups(multiply,
                           stays ? std::min(schedule.jobs(), plans.multiply.wave) : schedule.jobs(),
                           plans.multiply.items, false);

  const int64_t groups = std::min(plans.repair.wave, 2 * call.device.compute_units);
  for (cl::Kernel* repair : repairs) {
    set_arguments(*repair, a.buffer, a.strides, b.buffer, b.strides, c.buffer, product.update(),
                  partials, schedule,
                  plan_reduction(schedule, plans.repair.items, groups, kMaxItemVectors),
                  plans.repair.schedule, flags, status, parity, cl_int{packed.parts() != nullptr},
                  cl_uint(plans.most_microtiles));
    call.chain.launch_groups(*repair, groups, plans.repair.items, true);
  }
  workspace.flip_status_parity();
}

Route read_route(const Workspace& workspace, int64_t elements) {
  std::array<cl_uint, 3> words{};
  workspace.read(Workspace::kStatus, sizeof words, words.data());
  return {int(words[0]), (0x1p32 * words[2] + words[1]) / double(elements)};
}

}  // namespace sgemm
