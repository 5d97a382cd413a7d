#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/races/race_check.h"
#include "harness/trial/planner.h"
#include "harness/trial/runner.h"
#include "harness/verify/judge.h"

namespace sgemm {

// One candidate's way through its trial: the launch, the worker, and the outcome so far.
// Faults do not leave this class as exceptions: they become the outcome's status.
class Row {
 public:
  Row(Candidate candidate, const Settings& settings);
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;

  const Candidate& candidate() const { return candidate_; }
  Outcome& outcome() { return outcome_; }
  const Launch& launch() const { return launch_; }
  Series& series() { return series_; }

  bool ok() const { return outcome_.status == Status::ok; }
  // A wrong kernel goes on through the checks, since they may find it unsafe as well.
  bool runnable() const { return ok() || outcome_.status == Status::wrong; }

  // It ran to a wrong result, a stray access or a crash.
  bool misbehaved() const;

  // Starts a new outcome: builds the kernel, and finds its launch for the shape.
  void begin(const Shape& shape, Progress& progress);

  // A .cl file has one way of storing each matrix. Where transposes are asked for and it has
  // another, it cannot run: its time would leave the transposing out.
  void require_storage(const Storage& transposed);

  // Empty after a fault. Leaves the result in operands.c().
  std::optional<Reply> run(const Operands& operands, Run run);
  // Runs, and has the judge check the result.
  std::optional<Reply> run_checked(const Operands& operands, const Judge& judge, Run run);
  // Checks it on small integers, against the host's own product. For small shapes.
  void check_on(const Shape& shape);
  // These are for a .cl file. The first two need it to be ok on the shape.
  void check_blas_arguments(const Shape& shape);
  void check_loops_end();
  // Also for one that has misbehaved, whose fault may be explained. Returns what went unchecked.
  std::string check_races(const Shape& shape);

  // Must follow the runs on any operands before those go.
  void unload();
  bool holds_copies() const { return !runner_.works_in_place(outcome_.shape); }
  void pause() const { runner_.pause(); }

  // The time of one call on the outcome's shape, as far as it is known.
  std::optional<double> expected_seconds() const { return expected_seconds_; }
  void expect_seconds(double seconds) { expected_seconds_ = seconds; }

  // Takes back a fault that showed under other conditions than the user asked for.
  void pardon();

  // The final outcome.
  Outcome conclude();

 private:
  void build();
  void attempt(const std::function<void()>& step);
  void fail(Status status, const std::string& message);
  bool reads_c() const;
  bool check_against(GuardedEnd end, const Shape& shape);
  bool is_right_on(const Shape& shape);
  double limit_seconds(const Shape& shape) const;

  Candidate candidate_;
  const Settings& settings_;
  Planner planner_;
  Runner runner_;
  Launch launch_;
  std::optional<KernelFault> build_fault_;
  std::optional<RaceCheck> races_;
  bool loops_end_ = false;  // as far as is known

  Outcome outcome_;
  Series series_;
  std::optional<double> expected_seconds_;
};

}  // namespace sgemm
