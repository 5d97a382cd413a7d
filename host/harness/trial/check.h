#pragma once

#include "harness/trial/executor.h"
#include "harness/trial/reference_solver.h"

// docs/checking.md has the method. A fault of the kernel becomes the outcome, but for an OverLimit.
namespace sgemm {

// Makes the calls and judges what they leave. Every check and every timed turn goes through it.
Outcome check(Executor& executor, const Trial& trial, const TestCase& test_case,
              const Calls& calls);

// On the trial's own data, with NaN in C and the matrices' starts guarded, as it would be timed.
Outcome check(Executor& executor, const Trial& trial, ReferenceSolver& solver,
              bool timing_follows = false);

// On small integers, with a finite value in C and the matrices' ends guarded. It finds most faults.
Outcome check_integers(Executor& executor, const Trial& trial, ReferenceSolver& solver);

// On small integers, on uniform data, and with other values of the BLAS arguments.
Outcome check_fully(Executor& executor, const Trial& trial, ReferenceSolver& solver);

}  // namespace sgemm
