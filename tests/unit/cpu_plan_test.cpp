#include "engine/model/cpu_plan.h"

#include "base/arithmetic.h"
#include "engine/model/fast_plan.h"
#include "support/property.h"

using namespace sgemm;

namespace {

CpuPlan plan_on_16_cores(const Shape& shape) {
  const DeviceInfo device{.compute_units = 16, .vector_width = 16, .local_bytes = 2 * kMebibyte};
  return plan_on_cpu(device, shape, cpu_parameters(device), true, false);
}

}  // namespace

TEST_CASE("a CPU uses only the threads that pay, and splits K only where C is too small to share") {
  CHECK(plan_on_16_cores({32, 32, 32}).threads == 1);
  for (const Shape& shape :
       {Shape{4096, 4096, 4096}, Shape{4096, 4096, 64}, Shape{32, 32, 256, 2048}}) {
    CHECK(plan_on_16_cores(shape).threads == 16);
    CHECK(plan_on_16_cores(shape).jobs.partial_bytes() == 0);
  }
  for (const Shape& shape :
       {Shape{128, 128, 65536}, Shape{1, 1, 10'000'000}, Shape{1, 4096, 4096}}) {
    CHECK(plan_on_16_cores(shape).threads == 16);
    CHECK(plan_on_16_cores(shape).jobs.parts[CpuJobs::kDepths] >= 4);
  }
}

TEST_CASE("a CPU's plan has no empty job, and fits the local memory, on any shape") {
  check_property(3000, [] {
    const auto size = [] { return pick(1, int64_t{1} << pick(0, 30)); };
    const DeviceInfo device{.compute_units = pick(1, 200),
                            .vector_width = 4 << pick(0, 2),
                            .local_bytes = 32768 << pick(0, 6)};
    const Shape shape{size(), size(), size(), pick(0, 1) == 0 ? 1 : size()};
    if (shape.rough_elements(kC) > 1e12) return;
    const CpuPlan plan =
        plan_on_cpu(device, shape, cpu_parameters(device), pick(0, 1) == 1, pick(0, 1) == 1);
    const CpuJobs& jobs = plan.jobs;
    for (int axis = 0; axis < CpuJobs::kAxes; axis++)
      RC_ASSERT(jobs.parts[axis] >= 1 &&
                jobs.parts[axis] <= ceil_div(jobs.extents[axis], jobs.units[axis]));
    RC_ASSERT(jobs.count() + plan.threads <= INT32_MAX);
    RC_ASSERT(plan.threads >= 1 && plan.threads <= device.compute_units);
    RC_ASSERT(jobs.partial_bytes() <= 32 * kMebibyte);
    RC_ASSERT(plan.packed_a_bytes + plan.packed_b_bytes <= device.local_bytes);
    RC_ASSERT(is_thin(shape) || (plan.blocking.columns % jobs.units[CpuJobs::kColumns] == 0 &&
                                 plan.blocking.depth >= 1));
  });
}
