#include <csignal>
#include <fstream>
#include <thread>

#include "cli/command.h"
#include "core/clock.h"
#include "support/testing.h"

namespace {

// The living processes that have `mark` in their environment.
int processes_marked(const std::string& mark) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream environment(entry.path() / "environ");
    for (std::string variable; std::getline(environment, variable, '\0');)
      count += variable == mark ? 1 : 0;
  }
  return count;
}

template <class Condition>
bool comes_true(Condition condition) {
  const sgemm::HostClock clock;
  while (!condition() && clock.seconds() < 120)
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  return condition();
}

}  // namespace

TEST_CASE("a signal leaves no process behind, even while a kernel hangs") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const std::string mark = "SGEMM_TEST_MARK=" + std::to_string(getpid());
  const Command command(
      {"8", "8", "8", "--kernel", "fast", "--kernel", fixture("faults/stray.cl"), "-D",
       "STRAY=while (((volatile __global float*)A)[0] < 9) {}", "--timeout", "600"},
      {mark});
  const bool started = comes_true([&] { return processes_marked(mark) >= 4; });
  std::this_thread::sleep_for(std::chrono::seconds(3));
  kill(command.id(), signal);
  CHECK(started);
  CHECK(command.wait().code == 128 + signal);
  CHECK(comes_true([&] { return processes_marked(mark) == 0; }));
}
