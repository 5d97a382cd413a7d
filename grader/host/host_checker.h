#pragma once

#include "exam/checker.h"
#include "host/host_performer.h"

namespace sgemm::grader {

struct HostAttempt : Attempt {
  bool launches = false;  // in every call
  bool repeats = false;
  std::vector<int64_t> local;
};

// Puts host code through the checks of docs/checking.md.
class HostChecker {
 public:
  // The code must be compiled in the cell.
  HostChecker(const HostCode& code, const Rubric& rubric, const Settings& cell, Referee& referee)
      : referee_(referee), performer_(code, rubric, cell) {}

  HostPerformer& performer() { return performer_; }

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
  HostPerformer performer_;
};

}  // namespace sgemm::grader
