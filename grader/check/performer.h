#pragma once

#include <map>
#include <optional>

#include "check/record.h"
#include "check/referee.h"
#include "harness/trial/blas_arguments.h"
#include "harness/trial/planner.h"

namespace sgemm::grader {

struct Call {
  std::optional<Verdict> verdict;    // if it left a result
  std::optional<KernelFault> fault;  // which may come beside a result, as a stray write does
  CallTime time;

  bool values_right() const { return verdict && verdict->flaw.empty(); }
  Status status() const;
  Hazards hazards() const { return {.overrun = status() == Status::unsafe}; }
  std::string message() const { return fault ? fault->what() : verdict ? verdict->flaw : ""; }
};

// A kernel in its worker. An OverLimit or a MachineError may leave any method.
class Performer {
 public:
  // The candidate must outlive it.
  Performer(const Candidate& candidate, Settings settings);
  Performer(const Performer&) = delete;
  Performer& operator=(const Performer&) = delete;

  const Candidate& candidate() const { return candidate_; }
  const Settings& settings() const { return settings_; }
  const Clues& clues() const { return planner_.clues(); }
  const Variables& constants() const { return planner_.constants(); }

  // These throw a KernelFault.
  const std::vector<Signature>& signatures() { return runner_.build(); }
  Plan plan(const Shape& shape);
  BoundLaunch bind(const Launch& launch, const Shape& shape) const;
  Launch recall(const LaunchUsed& used);

  // Whether the sizes are multiples of every tile that the kernel may have.
  bool is_regular(const Shape& shape) const;
  LaunchUsed describe(const Launch& launch, const Shape& shape) const;

  // One call, with a poisoned C. Its time limit comes from the calls so far.
  Call call(const Launch& launch, const Paper& paper, bool finite_poison);

  std::optional<ArgumentFault> check_blas_arguments(const Launch& launch, const Shape& shape,
                                                    std::optional<Tolerance> tolerance);

  // The start of what the latest call printed.
  const std::string& output() const { return runner_.output(); }

 private:
  double limit_seconds(const Launch& launch, const Shape& shape);

  struct Pace {
    double flops = 0;
    double seconds = 0;
  };

  const Candidate& candidate_;
  Settings settings_;
  Planner planner_;
  Runner runner_;
  std::map<std::string, Pace> paces_;  // each launch's, on its largest shape
};

}  // namespace sgemm::grader
