#pragma once

#include "engine/gemm/gemm_call.h"
#include "engine/model/fast_plan.h"

namespace sgemm {

// A plan, and the kernels that have been looked up for it: that takes longer than a launch.
struct ReadyPlan : KernelPlan {
  std::map<int, cl::Kernel> kernels;
};

// `Reduction` of kernels/common/slots.cl, which explains it.
struct Reduction {
  cl_int chains = 1, item_vectors = 1, jobs_each_tile = 1, jobs = 0;
};

// For a kernel of which the device holds `wave` work-groups, with `items` work-items each.
Reduction plan_reduction(const Schedule& schedule, int64_t items, int64_t wave,
                         int64_t max_item_vectors);

OperandLayout layout_of(const Product& product);

// Adds the defines that say how A and B lie.
Variables with_layout(Variables variables, const OperandLayout& layout);

// SCALAR_STORES of kernels/fast/gpu.cl.
bool stores_floats(const KernelPlan& plan, const OperandLayout& layout);

// Where a core is to hold several work-groups, registers must not cost it one.
void limit_registers(const DeviceInfo& device, const KernelPlan& plan, Variables& defines);

// For a file that includes kernels/fast/tile.cl: the plan's defines, and those of the layout.
Variables tile_defines(const DeviceInfo& device, const Product& product, const KernelPlan& plan);

// All that the kernel of a plan of plan_fast's is compiled with.
Variables fast_defines(const DeviceInfo& device, const Product& product, const KernelPlan& plan);

// `fast` on a GPU, by a plan of plan_fast's.
void enqueue_on_gpu(const Call& call, const Product& product, ReadyPlan& plan);

}  // namespace sgemm
