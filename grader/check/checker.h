#pragma once

#include "check/performer.h"

namespace sgemm::grader {

// What came of one launch on one shape.
struct Attempt {
  Status status = Status::ok;
  std::string message;
  bool values_right = false;  // though it may be unsafe
  Hazards hazards;
  // Clues to the cause.
  Symptom symptom = Symptom::none;
  bool depends_on_c = false;  // it is right with one poison and not with the other
  bool fails_blas_arguments = false;
  int64_t missing_terms = 0;  // each sum lacks this many at its end
  FlawMap map;
  std::string output;

  bool ok() const { return status == Status::ok; }
  bool misbehaved() const {
    return status == Status::wrong || status == Status::unsafe || status == Status::crash;
  }
};

Attempt attempt_of(const Call& call, DataKind data);

// Of the check on small integers and the one on uniform data.
Attempt combined(Attempt first, const Attempt& second);

// Puts a submission's kernel through the checks of docs/checking.md.
class Checker {
 public:
  Checker(const Candidate& kernel, const Settings& settings, Referee& referee);

  Performer& performer() { return guarded_; }

  // All the checks.
  Attempt attempt(const Launch& launch, const Shape& shape);
  // Only the one on small integers, which finds most faults.
  Attempt glance(const Launch& launch, const Shape& shape);

 private:
  Attempt check(Performer& performer, const Launch& launch, const Shape& shape, DataKind data,
                GuardedEnd guarded_end);
  Attempt check_twice(Performer& performer, const Launch& launch, const Shape& shape);
  Attempt check_exactly(Performer& performer, const Launch& launch, const Shape& shape);

  Referee& referee_;
  Performer guarded_;
  Performer unguarded_;  // lets a kernel with an overrun go on, to show its values
};

Settings without_guard_pages(Settings settings);

}  // namespace sgemm::grader
