#pragma once

#include <optional>
#include <vector>

#include "check/performer.h"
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

  // The same for anything else that can be called, after a call to warm it up. Throws a
  // KernelFault.
  using Caller = std::function<Call(const Paper&)>;
  void time_calls(const Caller& caller, Record& record);

  // With the transfers in its times, if the rubric counts them.
  Settings for_timing(Settings settings) const;

 private:
  struct Turns {
    std::vector<CallTime> own;
    std::vector<CallTime> clblast;
    std::vector<double> reference_ms;
  };

  // What is timed: a kernel, and the shape that it runs, which padding may have enlarged.
  struct Entrant {
    Caller call;
    Shape shape;
    bool overruns = false;      // which is known, and paid for
    bool moves_inputs = false;  // within a call, though that may not be in its time
  };

  static Caller calling(Performer& performer, const Launch& launch);
  static CallTime checked_call(const Entrant& entrant, const Paper& paper);
  double reference_ms(const Paper& paper);
  Turns take_turns(const Entrant& entrant, size_t fewest);
  double drift_of(const Turns& turns) const;
  std::vector<LaunchUsed> rank(Performer& performer, Entrant entrant, Record& record);
  void measure(const Entrant& entrant, SpeedRecord& speed);

  bool transfers_;
  const SpeedScale& scale_;
  Settings settings_;
  Referee referee_;
  std::optional<Performer> reference_;
  Launch reference_launch_;
  std::vector<double> clblast_history_;
};

// For a fault in a timed call.
void fail_timed_shape(const KernelFault& fault, const Shape& shape, Record& record);

// Whether the record needs SubmissionTimer::time.
bool awaits_timing(const Record& record, const Rubric& rubric);

// A drift above this is measured again, and then reported.
constexpr double kMostDrift = 0.2;

}  // namespace sgemm::grader
