#pragma once

#include "check/host_code/host_checker.h"
#include "harness/races/oclgrind_log.h"

namespace sgemm::grader {

// Runs the host code under Oclgrind, on small shapes with the edges of those that it got right, and
// marks what is found. Returns the flaws.
std::vector<Cause> look_for_hazards(HostChecker& checker, const Rubric& rubric, Record& record);

}  // namespace sgemm::grader
