#include "harness/worker/host_code/launch_log.h"

#include <cstring>

#include "base/strings.h"
#include "support/testing.h"

using sgemm::LaunchLog;

TEST_CASE("a launch log counts repeats, and states its limit") {
  LaunchLog log;
  CHECK((log.text() == "no launch" && !log.ran_nothing()));
  log.add("pack", {0, 16}, {});
  CHECK(log.ran_nothing());
  for (int i = 0; i < 3; i++) log.add("sgemm", {48, 80}, {16, 16});
  CHECK(!log.ran_nothing());
  CHECK(log.text() ==
        "pack, global 0x16 (no work-item), local not given; "
        "sgemm, global 48x80, local 16x16 (3 times)");
  for (int size = 1; size <= 10; size++) log.add("sum", {size}, {1});
  CHECK_THAT(log.text(), Has("sum, global 6, local 1; and 4 more, as only 8 different launches"));
}

TEST_CASE("a launch log that host code overwrote is still one short line") {
  LaunchLog log;
  std::memset(static_cast<void*>(&log), '\n', sizeof log);
  CHECK((log.text().size() < 4096 && !sgemm::contains(log.text(), "\n")));
}
