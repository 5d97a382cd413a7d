#include "harness/worker/linux/contention.h"

#include <algorithm>
#include <ctime>
#include <fstream>

#include "base/parallel.h"
#include "base/strings.h"
#include "harness/worker/linux/usage.h"

namespace sgemm {

std::map<pid_t, Contention::Seconds> Contention::read_threads() const {
  std::map<pid_t, Seconds> threads;
  std::error_code error;
  for (const std::filesystem::path& process : processes_of(group_)) {
    for (std::filesystem::directory_iterator thread(process / "task", error);
         !error && thread != end(thread); thread.increment(error)) {
      double running_ns = 0;
      double waiting_ns = 0;
      std::ifstream(thread->path() / "schedstat") >> running_ns >> waiting_ns;
      threads[pid_t(parse_integer(thread->path().filename().native()).value_or(0))] = {
          running_ns / 1e9, waiting_ns / 1e9};
    }
  }
  return threads;
}

double Contention::lost_seconds() const {
  double running = 0;
  double longest_wait = 0;
  for (const auto& [id, now] : read_threads()) {
    const Seconds before = start_.contains(id) ? start_.at(id) : Seconds{};
    running += now.running - before.running;
    longest_wait = std::max(longest_wait, now.waiting - before.waiting);
  }
  // Threads that wait for each other have lost nothing.
  return std::max(0.0, std::min(longest_wait, clock_.seconds() - running / processor_count()));
}

double processor_seconds(pid_t process) {
  clockid_t clock = 0;
  timespec time{};
  if (process == 0 || clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return 0;
  return double(time.tv_sec) + double(time.tv_nsec) / 1e9;
}

}  // namespace sgemm
