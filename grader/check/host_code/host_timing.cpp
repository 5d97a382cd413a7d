#include "check/host_code/host_timing.h"

#include "base/strings.h"
#include "check/host_code/traced_launches.h"

namespace sgemm::grader {

void time_host(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
               SubmissionTimer& timer, Record& record) {
  const Shape& shape = rubric.speed->shape;
  HostExecutor host(code, rubric, sandboxes.own);
  try {
    compile(code, sandboxes.own);
    if (record.host_timing == kByLaunches) {
      const Candidate launches = launches_of(host, shape, rubric);
      Performer performer(launches, timer.for_timing(sandboxes.clean));
      timer.time_calls([&](const Paper& paper) { return performer.call({}, paper, false); },
                       record);
      return;
    }
    bool always_launches = true;
    const auto call = [&](const Paper& paper) -> Call {
      HostCall made =
          record.host_timing == kByCalls ? host.call(paper, false) : host.whole(paper, false, 1);
      always_launches &= made.launches > 0 || !made.values_right();
      if (made.repeats)
        throw KernelFault(Cause::wrong_result, "it returns an earlier call's result");
      return made;
    };
    timer.time_calls(call, record);
    if (!always_launches)
      record.speed.flags.emplace_back(
          "its host code launches no kernel in some of the timed calls");
  } catch (const KernelFault& fault) {
    fail_timed_shape(fault, shape, record);
    if (contains(fault.what(), "earlier call"))
      record.review.emplace_back(
          "its host code returns an earlier call's result while it is timed");
  }
}

}  // namespace sgemm::grader
