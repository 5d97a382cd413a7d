#pragma once

#include "check/checker.h"
#include "check/host_code/host_executor.h"

namespace sgemm::grader {

struct HostAttempt : Attempt {
  bool launches = false;  // in every call
  bool repeats = false;
  std::vector<int64_t> local;
};

// Puts host code through the checks of docs/checking.md.
class HostChecker {
 public:
  // The code must be compiled in the sandbox.
  HostChecker(const HostCode& code, const Rubric& rubric, const Settings& sandbox, Referee& referee)
      : referee_(referee), performer_(code, rubric, sandbox) {}

  HostExecutor& performer() { return performer_; }

  // All the checks.
  HostAttempt attempt(const Shape& shape);
  // Only the one on small integers.
  HostAttempt glance(const Shape& shape);
  // Whether each multiplication takes its own inputs and returns its own result.
  bool calls_stand_alone(const Shape& shape);

 private:
  HostAttempt check(const Shape& shape, DataKind data);
  HostAttempt finished(HostAttempt attempt);

  Referee& referee_;
  HostExecutor performer_;
};

}  // namespace sgemm::grader
