#include <algorithm>

#include "engine/gemm/gemm_call.h"
#include "engine/model/fast_plan.h"

namespace sgemm {

void enqueue_on_cpu(const Call& call, const Product& product, const Variables& parameters,
                    const CpuPlan& plan) {
  const Shape& shape = product.shape;
  const Operand& a = product.a;
  const Operand& b = product.b;
  const CpuJobs& jobs = plan.jobs;
  const int64_t width = parameters.at("WIDTH");
  // One is the queue's, and with split-K each region has one.
  const cl::Buffer counters =
      call.workspace.take_counters(1 + (jobs.partial_bytes() > 0 ? jobs.regions() : 0), call.chain);
  const auto launch = [&](cl::Kernel& kernel, const Operand& first, const Operand& second,
                          const auto&... others) {
    set_arguments(kernel, first.buffer, first.strides, second.buffer, second.strides,
                  product.c.buffer, product.c.strides, product.alpha, product.beta, jobs, counters,
                  call.workspace.take(Workspace::kPartials, jobs.partial_bytes(), call.chain),
                  cl_int{second.along_k}, others...);
    call.chain.launch_groups(kernel, plan.threads, 1, true);
  };
  if (is_thin(shape)) {
    const Operand& wide = a_is_wide(shape) ? a : b;
    launch(call.programs.kernel("kernels/fast/cpu_thin", "multiply",
                                {{"WIDTH", width},
                                 {"THIN", std::min(shape.m, shape.n)},
                                 {"WIDE_ALONG_K", int64_t{wide.along_k}}}),
           wide, a_is_wide(shape) ? b : a, cl_int{a_is_wide(shape)});
    return;
  }
  launch(call.programs.kernel("kernels/fast/cpu", "multiply",
                              {{"WIDTH", width},
                               {"ROWS", parameters.at("ROWS")},
                               {"VECTORS", parameters.at("VECTORS")},
                               {"A_ALONG_K", int64_t{a.along_k}}}),
         a, b, plan.blocking, cl::Local(plan.packed_a_bytes), cl::Local(plan.packed_b_bytes));
}

}  // namespace sgemm
