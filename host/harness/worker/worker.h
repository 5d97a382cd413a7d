#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/worker/channel.h"
#include "harness/worker/linux/process.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// The parent's handle on a worker process.
class Worker {
 public:
  // With a sandbox, the first request must be a Start with its confinement.
  explicit Worker(const std::filesystem::path& program, const Sandbox* sandbox = nullptr)
      : sandbox_(sandbox), process_(program, sandbox), reader_(process_.socket(), false) {}

  // Throws a KernelFault if the worker reports a fault, dies, takes over `seconds` or goes past
  // its sandbox's limits; and a MachineError if the device cannot be used at all. The time that it
  // waits for a core does not count.
  Reply call(const Request& request, double seconds, const std::vector<int>& descriptors = {});

  // The start of what the last call printed.
  const std::string& output() const { return output_; }

  // Stops the worker until the next call. Some libraries' threads spin for a while after their
  // work, and would slow whichever kernel is timed next.
  void pause() const { process_.pause(); }

  // Throws an OverLimit if the worker is past a limit of its sandbox. A call checks as it waits.
  void enforce_limits(bool with_files);

  double processor_seconds() const;

  // 0 once it has ended.
  pid_t id() const { return process_.group(); }
  bool has_ended() const { return process_.group() == 0; }

 private:
  Frame await_frame(const Request& request, double seconds);
  bool collect_output();
  [[noreturn]] void fail_dead(const Request& request);
  [[noreturn]] void fail_late(const Request& request, double seconds, bool was_starved);

  const Sandbox* sandbox_;
  WorkerProcess process_;
  FrameReader reader_;
  std::string output_;
  int64_t printed_bytes_ = 0;
};

// Asks a worker, so that this process never loads a driver.
std::vector<DeviceInfo> list_devices(const std::filesystem::path& program);

}  // namespace sgemm
