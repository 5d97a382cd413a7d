#include "engine/device/pocl_threads.h"

#include <sched.h>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/device/pocl.h"

namespace sgemm {
namespace {

cpu_set_t own_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof cores, &cores);
  return cores;
}

}  // namespace

Threads namesakes_of(pid_t thread) {
  const std::filesystem::path tasks = formatted("/proc/{}/task", thread);
  const auto name_of_task = [](const std::filesystem::path& task) {
    return result_of([&] { return read_file(task / "comm"); });
  };
  const auto name = name_of_task(tasks / std::to_string(thread));
  Threads threads;
  std::error_code ignored;
  for (std::filesystem::directory_iterator task(tasks, ignored), end; task != end;
       task.increment(ignored)) {
    const auto id = parse_integer(task->path().filename().string());
    if (id && *id != thread && name_of_task(task->path()) == name) threads.insert(pid_t(*id));
  }
  return threads;
}

bool pin_pocl_threads(const DeviceInfo& device, const Threads& threads) {
  const cpu_set_t cores = own_cores();
  if (!is_pocl_cpu(device) || !environment_variable("POCL_AFFINITY").empty() ||
      std::ssize(threads) != device.compute_units || std::ssize(threads) != CPU_COUNT(&cores))
    return false;
  int core = 0;
  for (const pid_t thread : threads) {
    while (!CPU_ISSET(core, &cores)) core++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core++, &one);
    sched_setaffinity(thread, sizeof one, &one);
  }
  return true;
}

void unpin_threads(const Threads& threads) {
  const cpu_set_t cores = own_cores();
  for (const pid_t thread : threads) sched_setaffinity(thread, sizeof cores, &cores);
}

}  // namespace sgemm
