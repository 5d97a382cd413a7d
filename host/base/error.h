#pragma once

#include <stdexcept>

namespace sgemm {

// A bad argument or input file, or a size past a limit. The message names the cause and the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A fault of the machine, such as no device or a full disk.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace sgemm
