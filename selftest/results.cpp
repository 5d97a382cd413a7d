#include "selftest/results.h"

#include <algorithm>
#include <future>
#include <thread>

#include "base/clock.h"
#include "base/format.h"

namespace sgemm::selftest {
namespace {

Result result_of_check(const Check& check) {
  Result result{check.group, check.name, Verdict::passed};
  const HostClock clock;
  try {
    result.remark = check.run();
  } catch (const NotRun& reason) {
    result = {check.group, check.name, Verdict::not_run, reason.what()};
  } catch (const std::exception& error) {
    result = {check.group, check.name, Verdict::failed, error.what()};
  }
  result.seconds = clock.seconds();
  return result;
}

}  // namespace

bool Results::passed() const {
  return std::ranges::count(checks, Verdict::failed, &Result::verdict) == 0;
}

Results run_checks(std::vector<Check> checks, double seconds, Progress& progress) {
  const HostClock clock;
  Results results;
  for (Check& check : checks) {
    Result& result = results.checks.emplace_back(Result{check.group, check.name});
    if (results.ran_out_of_time) {
      result.remark = "no time was left";
      continue;
    }
    progress.step(formatted("{}: {}", check.group, check.name));
    std::packaged_task task([own = std::move(check)] { return result_of_check(own); });
    std::future<Result> answer = task.get_future();
    std::thread thread(std::move(task));
    const std::chrono::duration<double> left(seconds - clock.seconds());
    if (answer.wait_for(left) == std::future_status::ready) {
      thread.join();
      result = answer.get();
    } else {
      thread.detach();
      results.ran_out_of_time = true;
      result.verdict = Verdict::failed;
      result.remark = "it had not ended when the time ran out";
      result.seconds = left.count();
    }
  }
  return results;
}

}  // namespace sgemm::selftest
