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

// Ends one kernel's trial with a status. The other kernels go on.
class KernelFault : public std::runtime_error {
 public:
  KernelFault(Status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

// A confined worker has gone past one of its limits, and has been ended.
struct OverLimit : KernelFault {
  explicit OverLimit(const std::string& message) : KernelFault(Status::refused, message) {}
};

}  // namespace sgemm
