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

  Outcome outcome;
  try {
    executor.signatures();
    outcome = check(executor, small, TestCase(small.workload, GuardedEnd::start), {});
  } catch (const KernelFault&) {
    return;  // it may need the optimiser to fit the device, or the sandbox
  }
  if (outcome.cause == Cause::timeout)
    throw KernelFault(outcome.cause, "compiled without optimisation, " + outcome.message);
}

}  // namespace sgemm
