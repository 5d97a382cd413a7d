#include <csignal>

#include "support/command.h"
#include "support/processes.h"
#include "support/testing.h"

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
