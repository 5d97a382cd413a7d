#pragma once

#include <optional>

#include "engine/model/plan.h"

// What `fast` runs with. Overrides are as in choose_plan.

namespace sgemm {

// How the matrices lie in memory.
struct OperandLayout {
  bool a_along_k = true;
  bool b_along_k = false;
  bool a_aligned = true;  // it can be read as float4s
  bool b_aligned = true;
  bool c_aligned = true;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the generated code
  auto operator<=>(const OperandLayout&) const = default;
};

// Of dense matrices, with a row-major C.
inline OperandLayout dense_layout(const Shape& shape, bool transposed_a = false,
                                  bool transposed_b = false) {
  return {!transposed_a, transposed_b, (transposed_a ? shape.m : shape.k) % 4 == 0,
          (transposed_b ? shape.k : shape.n) % 4 == 0, shape.n % 4 == 0};
}

// The lines of an aligned copy are padded to a multiple of so many floats, which fill a sector.
constexpr int64_t kCopyPadding = 8;

// Whether C has so few rows or columns that reading the other operand is all the cost.
bool is_thin(const Shape& shape);
// For a thin shape: whether that operand is A.
inline bool a_is_wide(const Shape& shape) { return shape.n <= shape.m; }
// Tunings are found with no transposes. A thin kernel is another one when its wide operand is
// turned.
inline bool is_tunable_layout(const Shape& shape, const OperandLayout& layout) {
  return !is_thin(shape) || (a_is_wide(shape) ? layout.a_along_k : !layout.b_along_k);
}

// For kernels/fast/gpu.cl, or for thin.cl if the shape is thin. By default the matrices are dense
// and row-major.
KernelPlan plan_fast(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                     const Variables& overrides = {}, std::optional<OperandLayout> layout = {});

// The tiles with which kernels/split/repair.cl would do all of the work.
KernelPlan plan_repair(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                       const Variables& overrides, const OperandLayout& layout);

// All that plan_fast chooses from: see all_plans.
std::vector<KernelPlan> fast_plans(const DeviceInfo& device, const Machine& machine,
                                   const Shape& shape, const Variables& overrides,
                                   std::optional<OperandLayout> layout = {});

}  // namespace sgemm
