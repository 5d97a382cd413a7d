#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace sgemm {

// A bad argument or input file, or a size past a limit. The message names the cause and the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Calls `read`, and puts `place`, such as a file's name, before the message of an InputError.
template <class Read>
auto at_place(const std::string& place, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

// What `work` returns, or nothing if it throws an Error.
template <class Error = InputError, class Work>
auto result_of(const Work& work) -> std::optional<decltype(work())> {
  try {
    return work();
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A fault of the machine, such as no device or a full disk.
struct MachineError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A driver has failed on one kernel, and may still serve others.
struct DriverError : MachineError {
  using MachineError::MachineError;
};

}  // namespace sgemm
