#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sgemm {

enum class Status {
  ok,
  wrong,
  unsafe,
  crash,
  timeout,
  build_error,
  refused,
  no_launch,
  unsupported,
  // Only submissions get these two.
  partial,
  missing
};

std::string_view to_string(Status status);
// Throws InputError for any other word.
Status parse_status(std::string_view word);

// Why a trial is not ok. Code decides by this, and never by the words of a message.
enum class Cause {
  none,
  wrong_result,
  stale_result,    // host code returned the result of an earlier call
  ignored_launch,  // the driver refused a launch, and the host code went on
  overrun,
  changed_input,
  race,
  race_between_groups,  // C then depends on the order in which the device runs the work-groups
  divergence,
  uninitialised,
  crash,
  exit,
  outside_kill,  // by a signal that no fault of a kernel raises
  timeout,
  build_error,
  undefined_name,  // of a constant that the host may define with -D
  dialect,         // other drivers compile what this one does not
  refused,
  bad_signature,   // sgemm cannot tell what to pass
  bad_work_group,  // the driver refused its size
  over_limit,      // of a sandbox
  no_launch,
  unsupported,
  driver,  // the fault is the driver's, and says nothing of the kernel
  missing
};

Status status_of(Cause cause);

// The cause that says no more than the status does.
Cause plain_cause(Status status);

std::string_view to_string(Cause cause);

// Throws InputError for any other word.
Cause parse_cause(std::string_view word);

// Ends one kernel's trial. The other kernels go on.
class KernelFault : public std::runtime_error {
 public:
  KernelFault(Cause cause, const std::string& message)
      : std::runtime_error(message), cause_(cause) {}

  Cause cause() const { return cause_; }
  Status status() const { return status_of(cause_); }

 private:
  Cause cause_;
};

// A worker has gone past a limit of its sandbox, and has been ended. No check goes on after it.
struct OverLimit : KernelFault {
  explicit OverLimit(const std::string& message) : KernelFault(Cause::over_limit, message) {}
};

}  // namespace sgemm
