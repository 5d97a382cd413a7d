#pragma once

#include "check/host_code/host_executor.h"
#include "check/record.h"
#include "harness/trial/reference_solver.h"

namespace sgemm::grader {

// The least number whose multiples host code is right on, if that explains all its failures, and
// otherwise 1. It tries its work-group's odd factor times the powers of two, up to 256.
int64_t host_multiple(HostExecutor& executor, ReferenceSolver& solver, const Record& record);

}  // namespace sgemm::grader
