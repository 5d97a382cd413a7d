#pragma once

#include <memory>
#include <optional>

#include "base/progress.h"
#include "harness/trial/executor.h"

namespace sgemm {

// Inputs, and the judge of a result for them. Without a judge, any result passes.
struct TestCase {
  TestCase(const Workload& workload, GuardedEnd guarded_end) : operands(workload, guarded_end) {}

  Operands operands;
  std::optional<Judge> judge;
};

// Makes test cases. The expected results come from CLBlast, or from FP64 on the host if that fails.
// They never enter a worker that runs anybody else's code.
class ReferenceSolver {
 public:
  // It starts a CLBlast of its own, outside any sandbox, once a shape is large enough to need one.
  explicit ReferenceSolver(Settings settings, std::optional<Tolerance> tolerance = {});

  // It uses this CLBlast for every shape, for as long as its outcome is ok, and adds any fault to
  // that. The state must outlive it.
  ReferenceSolver(TrialState& clblast, Progress& progress, std::optional<Tolerance> tolerance = {})
      : clblast_(clblast), progress_(progress), tolerance_(tolerance) {}

  std::optional<Tolerance> tolerance() const { return tolerance_; }

  // It lasts until another is asked for, so that trials in a row share one.
  const TestCase& test_case(const Workload& workload, GuardedEnd guarded_end = GuardedEnd::start);

  // Frees the latest.
  void forget() { latest_.reset(); }

 private:
  std::vector<float> solve(const Workload& workload, const Operands& operands);

  std::unique_ptr<Executor> own_clblast_;
  TrialState own_state_;
  TrialState& clblast_;
  Progress& progress_;
  std::optional<Tolerance> tolerance_;
  std::optional<TestCase> latest_;
  Workload workload_;  // of the latest
};

}  // namespace sgemm
