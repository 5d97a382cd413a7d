#include "base/affinity.h"

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

Threads threads_beside(pid_t thread) {
  Threads threads;
  std::error_code ignored;
  for (std::filesystem::directory_iterator task(formatted("/proc/{}/task", thread), ignored), end;
       task != end; task.increment(ignored)) {
    if (const auto id = parse_integer(task->path().filename().string())) threads.insert(pid_t(*id));
  }
  return threads;
}

Threads namesakes_of(pid_t thread) {
  const auto name_of_task = [&](pid_t task) {
    return result_of([&] { return read_file(formatted("/proc/{}/task/{}/comm", thread, task)); });
  };
  const auto name = name_of_task(thread);
  Threads threads = threads_beside(thread);
  std::erase_if(threads, [&](pid_t task) { return task == thread || name_of_task(task) != name; });
  return threads;
}

Threads without(Threads threads, const Threads& others) {
  std::erase_if(threads, [&](pid_t thread) { return others.contains(thread); });
  return threads;
}

Cores::Cores() { sched_getaffinity(0, sizeof cores_, &cores_); }

int64_t Cores::count() const { return CPU_COUNT(&cores_); }

void Cores::pin(const Threads& threads) const {
  auto thread = threads.begin();
  for (int core = 0; core < CPU_SETSIZE && thread != threads.end(); core++) {
    if (!CPU_ISSET(core, &cores_)) continue;
    cpu_set_t one{};
    CPU_SET(core, &one);
    sched_setaffinity(*thread++, sizeof one, &one);
  }
}

void Cores::unpin(const Threads& threads) const {
  for (const pid_t thread : threads) sched_setaffinity(thread, sizeof cores_, &cores_);
}

}  // namespace sgemm
