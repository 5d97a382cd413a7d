#pragma once

#include <string>
#include <vector>

#include "harness/worker/confinement.h"
#include "harness/worker/linux/process_reaper.h"

namespace sgemm {

// Where workers for untrusted code run. Between requests they are stopped.
struct Sandbox {
  Confinement confinement;
  const ProcessReaper* reaper = nullptr;
  std::vector<std::string> wrapper;  // a command to run the worker under, by its full path
};

}  // namespace sgemm
