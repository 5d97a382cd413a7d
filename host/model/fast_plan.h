#pragma once

#include <optional>

#include "model/plan.h"

// What `fast` runs with. Overrides are as in choose_plan.

namespace sgemm {

// How A and B lie in memory.
struct OperandLayout {
  bool a_along_k = true;
  bool b_along_k = false;
  bool aligned = true;  // both can be read as float4s

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated code
  auto operator<=>(const OperandLayout&) const = default;
};

// Whether C has so few rows or columns that reading the other operand is all the cost.
bool is_thin(const Shape& shape);
// For a thin shape: whether that operand is A.
inline bool a_is_wide(const Shape& shape) { return shape.n <= shape.m; }

// For kernels/fast/gpu.cl, or for thin.cl if the shape is thin. By default the matrices are dense
// and row-major.
KernelPlan plan_fast(const DeviceInfo& device, const Shape& shape, const Variables& overrides = {},
                     std::optional<OperandLayout> layout = {});

// All that plan_fast chooses from for dense row-major matrices: see all_plans.
std::vector<KernelPlan> fast_plans(const DeviceInfo& device, const Machine& machine,
                                   const Shape& shape, const Variables& overrides);

// For kernels/fast/cpu.cl, to suit the device's vector width.
Variables cpu_parameters(const DeviceInfo& device, const Variables& overrides = {});

}  // namespace sgemm
