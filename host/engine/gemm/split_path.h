#pragma once

#include "base/route.h"
#include "engine/gemm/gpu_path.h"

namespace sgemm {

struct SplitPlans {
  ReadyPlan multiply;           // of plan_split's
  ReadyPlan repair;             // of plan_repair's
  int64_t most_microtiles = 0;  // that are repaired one by one
};

// Overrides are as in choose_plan.
SplitPlans make_split_plans(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                            bool has_wgmma, const Variables& overrides, const OperandLayout& layout,
                            bool emulated);

KernelBuild multiply_build(const DeviceInfo& device, const KernelPlan& plan,
                           const OperandLayout& layout, bool emulated);

// Whether the kernels can take this shape in one go, if there is room to pack it.
bool can_split(const Shape& shape);

// One panel of a call of `split`.
void enqueue_split(const Call& call, const Product& product, SplitPlans& plans, bool emulated,
                   bool first_panel);

// Of the last call that used the workspace for `split`, whose panels had so many elements of C in
// all. Waits for it.
Route read_route(const Workspace& workspace, int64_t elements);

}  // namespace sgemm
