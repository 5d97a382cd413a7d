#pragma once

#include "check/host_code/host_executor.h"
#include "check/record.h"
#include "harness/races/oclgrind_log.h"
#include "harness/trial/reference_solver.h"

namespace sgemm::grader {

// Runs the host code under Oclgrind, on small shapes with the edges of those that it got right and
// of the failures, and marks what is found. Returns the flaws.
std::vector<Cause> look_for_hazards(HostExecutor& executor, ReferenceSolver& solver,
                                    const Rubric& rubric, const std::vector<Outcome>& failures,
                                    Record& record);

}  // namespace sgemm::grader
