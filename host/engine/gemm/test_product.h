#pragma once

#include <functional>

#include "engine/gemm/gemm_call.h"
#include "engine/model/fast_plan.h"

namespace sgemm {

// A small product whose every sum is exact, in FP32 and on the tensor cores alike.
struct TestProduct {
  Shape shape;  // an aligned operand's runs of neighbours must be multiples of 4
  OperandLayout layout;
  bool has_hard_row = false;  // which `split` must repair
};

// Has `enqueue` compute 2 * A * B - C on a queue of its own, and waits. Returns whether every
// element came out right. `then` may look at the workspace, and fail the test.
bool comes_out_right(Programs& programs, const DeviceInfo& device, const TestProduct& test,
                     const std::function<void(const Call&, const Product&)>& enqueue,
                     const std::function<bool(const Workspace&)>& then = nullptr);

// Whether a work-item gets through a loop that is longer than any test's.
bool runs_long_loops(Programs& programs);

}  // namespace sgemm
