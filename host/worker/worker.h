#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "worker/channel.h"
#include "worker/linux/process.h"
#include "worker/protocol.h"

namespace sgemm {

// The parent's handle on a worker process.
class Worker {
 public:
  explicit Worker(const std::filesystem::path& program)
      : process_(program), reader_(process_.socket()) {}

  // Throws a KernelFault if the worker reports a fault, dies, or takes over `seconds`; and a
  // MachineError if the device cannot be used at all.
  Reply call(const Request& request, double seconds, const std::vector<int>& descriptors = {});

  // The start of what the last call printed.
  const std::string& output() const { return output_; }

  // Until the next call. Some libraries' threads spin for a while after their work, and would slow
  // whichever kernel is timed next.
  void pause() const { process_.pause(); }

 private:
  Frame await_frame(const Request& request, double seconds);
  bool collect_output();
  [[noreturn]] void fail_dead(const Request& request);

  WorkerProcess process_;
  FrameReader reader_;
  std::string output_;
};

// Asks a worker, so that this process never loads a driver.
std::vector<DeviceInfo> list_devices(const std::filesystem::path& program);

}  // namespace sgemm
