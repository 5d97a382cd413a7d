#include "check/host_code/host_timing.h"

#include "check/host_code/traced_launches.h"

namespace sgemm::grader {

void time_host(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
               SubmissionTimer& timer, Record& record) {
  const Shape& shape = rubric.speed->shape;
  // Code that kept within its buffers is timed on the very buffers that it asks for.
  const bool overruns = (record.hazards | record.on(shape).hazards).overrun;
  HostExecutor host(
      code, rubric, sandboxes.own,
      record.host_timing == kByCalls ? HostExecutor::Mode::calls : HostExecutor::Mode::whole_runs,
      overruns ? Guarding::room : Guarding::none, true);
  Outcome outcome;
  try {
    compile(code, sandboxes.own);
    if (record.host_timing == kByLaunches) {
      KernelExecutor replay(launches_of(host, shape, rubric), timer.for_timing(sandboxes.clean));
      outcome = timer.time_calls(replay, record);
    } else {
      outcome = timer.time_calls(host, record);
    }
  } catch (const KernelFault& fault) {
    outcome = failed({}, fault.cause(), fault.what());
  }
  if (host.take_shortcuts().skips_launch)
    record.speed.flags.emplace_back("its host code launches no kernel in some of the timed calls");
  if (outcome.cause == Cause::stale_result)
    record.review.emplace_back("its host code returns an earlier call's result while it is timed");
  if (!outcome.ok()) fail_timed_shape(outcome, shape, record);
}

}  // namespace sgemm::grader
