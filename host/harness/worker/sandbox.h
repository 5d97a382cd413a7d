#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/arithmetic.h"
#include "harness/worker/linux/process_reaper.h"

namespace sgemm {

// Each limit is on a worker together with all the processes that it starts.
struct ResourceLimits {
  int64_t memory_bytes = 2048 * kMebibyte;
  int64_t output_bytes = kMebibyte;  // in answer to one request
  int64_t file_bytes = 64 * kMebibyte;
  int64_t scratch_bytes = 256 * kMebibyte;
  int64_t scratch_entries = 4096;
  int64_t processes = 16;
};

// What a worker that runs untrusted code may do. docs/sandbox.md has the threat model.
struct Confinement {
  std::string scratch;    // the one folder in which it may write
  bool sandboxed = true;  // without it, only the limits hold
  bool uses_gpu = false;
  std::vector<std::string> readable;  // beside the system's own files
  std::vector<std::string> hidden;    // unreadable, even inside a readable folder
  ResourceLimits limits;
  int64_t user = -1;  // the user that the worker becomes, if the grader is root
  int64_t group = -1;
};

// Where workers for untrusted code run. Between requests they are stopped.
struct Sandbox {
  Confinement confinement;
  const ProcessReaper* reaper = nullptr;
  std::vector<std::string> wrapper;  // a command to run the worker under, by its full path
};

}  // namespace sgemm
