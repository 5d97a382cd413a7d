#pragma once

#include <sched.h>
#include <sys/types.h>

#include <set>

// Linux often wakes two threads on one core and leaves them there for milliseconds, which doubles
// the time of a short call. Pinning each to a core prevents that.

namespace sgemm {

using Threads = std::set<pid_t>;

// All of the process that `thread` belongs to.
Threads threads_beside(pid_t thread);
// The others that have its name, as those that it starts do.
Threads namesakes_of(pid_t thread);

Threads without(Threads threads, const Threads& others);

// The cores on which the thread that makes it may run.
class Cores {
 public:
  Cores();

  int64_t count() const;
  // Gives each thread a core of its own. There must be enough.
  void pin(const Threads& threads) const;
  // Gives each all the cores.
  void unpin(const Threads& threads) const;

 private:
  cpu_set_t cores_{};
};

}  // namespace sgemm
