#pragma once

#include "check/record.h"
#include "harness/trial/reference_solver.h"
#include "intake/code/reading.h"

namespace sgemm::grader {

// All of the grading of a kernel's file but the timing, so others may run beside it. `settings` has
// its sandbox. Throws MachineError.
Record examine_file(const SubmittedCode& code, const Rubric& rubric, const Settings& settings,
                    ReferenceSolver& solver);

// Adds the file's other kernels to the record of what its host code launches.
void examine_beside_host(const SubmittedCode& code, const Rubric& rubric, const Settings& settings,
                         ReferenceSolver& solver, Record& record);

}  // namespace sgemm::grader
