#pragma once

#include <memory>
#include <optional>

#include "harness/trial/runner.h"
#include "harness/verify/judge.h"

namespace sgemm::grader {

// Inputs that no kernel has seen, and the judge of a result for them.
struct Paper {
  Paper(const Shape& shape, DataKind data, GuardedEnd guarded_end);

  Operands operands;
  std::optional<Judge> judge;
};

// One call, by the worker's account and by the parent's clock.
struct CallTime {
  double ms = 0;
  double parent_ms = 0;
};

// Sets papers. Expected results stay in this process, and in a CLBlast worker of its own.
class Referee {
 public:
  // `settings` must have no sandbox.
  Referee(Settings settings, std::optional<Tolerance> tolerance);
  Referee(const Referee&) = delete;
  Referee& operator=(const Referee&) = delete;

  std::optional<Tolerance> tolerance() const { return tolerance_; }

  std::unique_ptr<Paper> set(const Shape& shape, DataKind data, GuardedEnd guarded_end);

  // On uniform data, and with CLBlast's time for it. Throws MachineError if CLBlast fails.
  std::unique_ptr<Paper> set_timed(const Shape& shape, CallTime& clblast);

 private:
  CallTime solve(Paper& paper, DataKind data);

  Settings settings_;
  std::optional<Tolerance> tolerance_;
  Candidate baseline_;
  Runner runner_;
};

}  // namespace sgemm::grader
