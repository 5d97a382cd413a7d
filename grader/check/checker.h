#pragma once

#include "harness/trial/kernel_executor.h"
#include "harness/trial/reference_solver.h"

namespace sgemm::grader {

// Checks a submission's kernel, each time on inputs that no kernel has seen.
class Checker {
 public:
  Checker(const Candidate& kernel, const Settings& settings, ReferenceSolver& solver);

  KernelExecutor& executor() { return guarded_; }

  Outcome check_fully(const Launch& launch, const Shape& shape);
  Outcome check_integers(const Launch& launch, const Shape& shape);

 private:
  ReferenceSolver& solver_;
  KernelExecutor guarded_;
  KernelExecutor unguarded_;  // lets a kernel with an overrun go on, to show its values
};

Settings without_guard_pages(Settings settings);

// Uniform data with a secret seed.
inline Workload unseen_inputs(const Shape& shape) {
  return {shape, DataKind::uniform, secret_seed()};
}

// Its local size has two dimensions at least.
LaunchUsed shown_launch(const KernelExecutor& executor, const Launch& launch, const Shape& shape);

// Whether the sizes are multiples of every tile that the kernel may have.
bool is_regular(const KernelExecutor& executor, const Shape& shape);

}  // namespace sgemm::grader
