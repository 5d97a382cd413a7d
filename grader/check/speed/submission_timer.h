#pragma once

#include <optional>
#include <vector>

#include "check/checker.h"
#include "check/speed/figures.h"

namespace sgemm::grader {

// Times kernels on the rubric's shape for speed. Nothing else may run meanwhile. In each turn
// CLBlast, the reference and the kernel make one call each, on inputs that are new.
class SubmissionTimer {
 public:
  // Throws InputError if the rubric's reference is not right.
  SubmissionTimer(const Rubric& rubric, const Settings& settings);

  // The ladder, but for any that would take too long, and last CLBlast.
  std::vector<Baseline> measure_baselines();
  // Drift is judged by CLBlast's times since this one.
  void expect_clblast_ms(double ms) { clblast_history_.push_back(ms); }

  // Times the best of the record's candidates, or adds turns to a time near a threshold. If none
  // holds up, the shape fails. `sandbox` is the submission's.
  void time(const Candidate& kernel, const Settings& sandbox, Record& record);

  // The same for anything else that can be run, after a call to warm it up. If it is not ok, it has
  // left the record's speed unfinished.
  Outcome time_calls(Executor& executor, Record& record);

  // With the transfers in its times, if the rubric counts them.
  Settings for_timing(Settings settings) const;

 private:
  // Those that take turns, in the order of their outcomes.
  enum Role : size_t { kClblast, kOwn, kReference };

  std::vector<Outcome> take_turns(const TrialState& own, size_t fewest);
  double drift_of(const std::vector<Outcome>& turns) const;
  std::vector<LaunchUsed> rank(KernelExecutor& executor, TrialState own, Record& record);
  Outcome time_trial(const TrialState& own, bool moves_inputs, SpeedRecord& speed);

  bool transfers_;
  const SpeedScale& scale_;
  Settings settings_;
  KernelExecutor clblast_;
  TrialState clblast_trial_;
  ReferenceSolver solver_;
  std::optional<KernelExecutor> reference_;
  Launch reference_launch_;
  std::vector<double> clblast_history_;
};

// For a fault in a timed call.
void fail_timed_shape(const Outcome& fault, const Shape& shape, Record& record);

// Whether the record needs SubmissionTimer::time.
bool awaits_timing(const Record& record, const Rubric& rubric);

// A drift above this is measured again, and then reported.
constexpr double kMostDrift = 0.2;

}  // namespace sgemm::grader
