#include <thread>

#include "selftest/report.h"
#include "support/testing.h"

using namespace sgemm;
using namespace sgemm::selftest;

TEST_CASE("a self-test goes on after a failure, and ends on time after a hang") {
  const auto throws = [](const auto& error) { return [=]() -> std::string { throw error; }; };
  const auto hangs = [] {
    std::this_thread::sleep_for(std::chrono::seconds(3));
    return "";
  };
  const selftest::Results results =
      run_checks({{"a", "fails", throws(std::runtime_error("it broke"))},
                  {"a", "lacks", throws(NotRun("no means"))},
                  {"a", "passes", [] { return "fine"; }},
                  {"b", "hangs", hangs},
                  {"b", "late", [] { return ""; }}},
                 1, no_progress());
  CHECK(results.ran_out_of_time);
  CHECK_FALSE(results.passed());
  CHECK_THAT(report_text({.results = results}),
             Has("fails: it broke") && Has("lacks: no means") && Has("hangs: it had not ended") &&
                 Has("late: no time was left") &&
                 Has("Of 5 checks, 1 passed, 2 failed and 2 could not be run."));
}
