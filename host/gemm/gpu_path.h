#pragma once

#include "gemm/call.h"
#include "gemm/product.h"
#include "model/fast_plan.h"

namespace sgemm {

// A plan, and the kernels that have been looked up for it: that takes longer than a launch.
struct ReadyPlan : KernelPlan {
  std::map<std::array<int64_t, 4>, cl::Kernel> kernels;
};

OperandLayout layout_of(const Product& product);

// `fast` on a GPU, by a plan of plan_fast's. With a `verdict` of `split`, its kernels run only if
// the tensor cores do not.
void enqueue_on_gpu(const Call& call, const Product& product, ReadyPlan& plan,
                    const cl::Buffer& verdict = {});

// Adds the schedule's partial sums, if it has any, into C.
void enqueue_reduce(const Call& call, const Product& product, const Schedule& schedule,
                    const cl::Buffer& partials, const cl::Buffer& verdict, bool for_tensor_cores);

}  // namespace sgemm
