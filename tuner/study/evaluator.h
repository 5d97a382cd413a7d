#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/trial/kernel_executor.h"
#include "harness/trial/reference_solver.h"
#include "study/records.h"

namespace sgemm {

// Evaluates configurations on one shape and device.
class Evaluator {
 public:
  // Called one at a time. Each may throw, which ends the batch.
  struct Listener {
    // Asked before each timing; a configuration that is turned down gets no evaluation.
    std::function<bool()> may_go_on;
    std::function<void(size_t index, Evaluation)> evaluated;
  };

  Evaluator(Settings settings, const Shape& shape, Progress& progress);

  // `find_free_local` asks whether the kernel is also right in smaller work-groups.
  Original evaluate_original(const Candidate& candidate, const Variables& constants,
                             bool find_free_local);

  // Builds the candidates all at once, and checks them on the `required` shapes. When that is over,
  // times them one by one.
  void evaluate(const std::vector<Candidate>& candidates, const std::vector<Shape>& required,
                const Listener& listener);

  // Losers get few runs, and hangs a short limit, once it knows what time to expect.
  void expect(double ms);

 private:
  Evaluation screen(KernelExecutor& executor, const TrialState& state,
                    const std::vector<Shape>& required) const;
  Outcome time(KernelExecutor& executor, TrialState state);
  bool is_right_in_smaller_groups(Candidate candidate, const Launch& launch) const;

  Settings settings_;
  Shape shape_;
  Progress& progress_;
  ReferenceSolver solver_;  // for the tuned shape alone
  std::optional<double> first_ms_;
  std::optional<double> best_ms_;
};

}  // namespace sgemm
