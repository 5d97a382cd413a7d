#pragma once

#include <sys/types.h>

#include <filesystem>

#include "base/descriptor.h"

namespace sgemm {

// A private temporary folder, and a process that outlasts this one however it ends, kill -9
// included. It then kills the process groups that it watches, and removes the folder.
class ProcessReaper {
 public:
  // Starts `program reaper`. Throws MachineError.
  explicit ProcessReaper(const std::filesystem::path& program);
  ProcessReaper(const ProcessReaper&) = delete;
  ProcessReaper& operator=(const ProcessReaper&) = delete;
  ~ProcessReaper();

  const std::filesystem::path& folder() const { return folder_; }

  // Any thread may call these.
  void watch(pid_t group) const;
  void forget(pid_t group) const;

 private:
  std::filesystem::path folder_;
  Descriptor socket_;
  pid_t id_ = 0;
};

// The body of `sgemm reaper`.
int serve_as_reaper();

// Removes the folder with all that is in it, whatever the permissions.
void remove_scratch(const std::filesystem::path& folder);

}  // namespace sgemm
