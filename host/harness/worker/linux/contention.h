#pragma once

#include <sys/types.h>

#include <map>

#include "base/clock.h"

namespace sgemm {

// Measures the time that a process group loses, from now on, by waiting for a core.
class Contention {
 public:
  explicit Contention(pid_t group) : group_(group), start_(read_threads()) {}

  // 0 where Linux keeps no scheduler statistics.
  double lost_seconds() const;

 private:
  struct Seconds {
    double running = 0;
    double waiting = 0;
  };

  std::map<pid_t, Seconds> read_threads() const;

  pid_t group_;
  std::map<pid_t, Seconds> start_;
  HostClock clock_;
};

// The CPU time of all the process's threads together, or 0 if it has ended.
double processor_seconds(pid_t process);

}  // namespace sgemm
