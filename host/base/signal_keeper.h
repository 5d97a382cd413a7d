#pragma once

#include <array>
#include <cfenv>
#include <csignal>

namespace sgemm {

// Puts back, when it ends, the signal handlers that the process had when it began. PoCL and LLVM
// install their own as they start and compile. Until then this thread's signals wait, so that none
// goes to a driver's handler. It also keeps the floating-point flags, and holds off their traps.
class SignalKeeper {
 public:
  SignalKeeper();
  SignalKeeper(const SignalKeeper&) = delete;
  SignalKeeper& operator=(const SignalKeeper&) = delete;
  ~SignalKeeper();

 private:
  std::array<struct sigaction, NSIG> actions_{};
  stack_t stack_{};
  sigset_t mask_{};
  std::fenv_t floating_point_{};
};

}  // namespace sgemm
