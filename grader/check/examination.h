#pragma once

#include "check/record.h"
#include "harness/trial/reference_solver.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// All of a submission's grading but the timing, so others may run beside it. `settings` has its
// sandbox. Throws MachineError.
Record examine(const Candidate& kernel, const Rubric& rubric, const Settings& settings,
               ReferenceSolver& solver);

// The record of a submission on which no shape could be run.
Record stopped_by(const KernelFault& fault, const Source& source, const Rubric& rubric);

}  // namespace sgemm::grader
