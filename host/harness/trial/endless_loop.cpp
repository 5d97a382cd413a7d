#include "harness/trial/endless_loop.h"

#include "harness/launch/geometry.h"
#include "harness/trial/check.h"

namespace sgemm {

void require_loops_to_end(const Trial& trial, const Settings& settings) {
  if (settings.device.kind == DeviceKind::cpu) return;
  Candidate unoptimised = *trial.candidate;
  unoptimised.optimised = false;
  KernelExecutor executor(unoptimised, settings);
  const Shape shape = probe_shapes(executor.planner().clues(), trial.workload.shape,
                                   takes_one_size(trial.launch.arguments))
                          .front();
  const Trial small = executor.trial({shape, DataKind::integers}, trial.launch);

  // Any other fault may only mean that it needs the optimiser to fit the device.
  if (!after_step({}, [&] { executor.signatures(); }).ok()) return;
  const Outcome outcome = check(executor, small, TestCase(small.workload, GuardedEnd::start), {});
  if (outcome.cause == Cause::timeout)
    throw KernelFault(outcome.cause, "compiled without optimisation, " + outcome.message);
}

}  // namespace sgemm
