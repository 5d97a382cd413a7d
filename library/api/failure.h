#pragma once

#include <sgemm/sgemm.h>

#include <stdexcept>
#include <string>

namespace sgemm {

// An error that knows its status in the C API.
class Failure : public std::runtime_error {
 public:
  Failure(sgemm_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  sgemm_status status() const { return status_; }

 private:
  sgemm_status status_;
};

// For a catch block: keeps the exception's message for this thread, and gives its status.
sgemm_status record_exception() noexcept;
const char* recorded_message() noexcept;

}  // namespace sgemm
