#include "host/host_timing.h"

#include "core/strings.h"
#include "host/replay.h"

namespace sgemm::grader {

void time_host(const HostCode& code, const Rubric& rubric, const HostCells& cells,
               Timekeeper& timekeeper, Record& record) {
  const Shape& shape = rubric.speed->shape;
  HostPerformer host(code, rubric, cells.own);
  try {
    compile(code, cells.own);
    if (record.host_timing == kByLaunches) {
      const Contender launches = launches_of(host, shape, rubric);
      Performer performer(launches, timekeeper.for_timing(cells.clean));
      timekeeper.time_calls([&](const Paper& paper) { return performer.call({}, paper, false); },
                            record);
      return;
    }
    bool always_launches = true;
    const auto call = [&](const Paper& paper) -> Call {
      HostCall made =
          record.host_timing == kByCalls ? host.call(paper, false) : host.whole(paper, false, 1);
      always_launches &= made.launches > 0 || !made.values_right();
      if (made.repeats) throw KernelFault(Status::wrong, "it returns an earlier call's result");
      return made;
    };
    timekeeper.time_calls(call, record);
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
