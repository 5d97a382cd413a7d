#pragma once

#include <span>

#include "harness/trial/operands.h"
#include "harness/trial/outcome.h"
#include "harness/verify/judge.h"

namespace sgemm {

// Calls that follow each other on the same inputs.
struct Calls {
  bool finite_poison = false;
  int warm_ups = 0;
  int samples = 1;
  bool as_timed = false;     // with the flushed caches or the transfers that the settings ask for
  bool more_follow = false;  // on the same inputs
};

// What they left.
struct Computed {
  std::span<const float> c;
  float poison = 0;  // that C held before
  std::vector<Sample> samples;
};

// Runs the trials of one candidate, and judges nothing: check.h does that. Its methods throw a
// KernelFault for any fault of the candidate's.
class Executor {
 public:
  explicit Executor(Candidate candidate)
      : candidate_(std::make_shared<const Candidate>(std::move(candidate))) {}
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  const Candidate& candidate() const { return *candidate_; }
  Trial trial(Workload workload, Launch launch = {}) const {
    return {candidate_, std::move(workload), std::move(launch)};
  }

  virtual Computed execute(const Trial& trial, const Operands& operands, const Calls& calls) = 0;

  // Follows that, once C has been read. It checks that nothing but C was written, and lets go of
  // the matrices. If more calls follow, it may leave both for later.
  virtual void release(bool more_follow) = 0;

  // Ends a program that lasts from call to call.
  virtual void finish() {}

  // Adds what only it knows of the latest calls.
  virtual Outcome annotated(const Trial& /*trial*/, Outcome outcome) { return outcome; }

  // Whether the first access past a matrix's guarded end stops the kernel.
  virtual bool has_guard_pages() const { return false; }

  // For an outcome whose values are right: tries other values of alpha, beta and the leading
  // dimensions, if the candidate takes any.
  virtual Outcome check_blas_arguments(const Trial& /*trial*/, Outcome outcome,
                                       std::optional<Tolerance> /*tolerance*/) {
    return outcome;
  }

 private:
  std::shared_ptr<const Candidate> candidate_;
};

// A trial, what runs it, and what has come of it so far.
struct TrialState {
  Executor* executor = nullptr;
  Trial trial;
  Outcome outcome;
  bool keeps_samples = false;  // those of the outcome count when it is measured
  bool may_overrun = false;    // which is known, and does not stop it being measured
};

}  // namespace sgemm
