#pragma once

#include "check/record.h"
#include "harness/trial/reference_solver.h"
#include "intake/code/host_code.h"

namespace sgemm::grader {

struct HostSandboxes {
  Settings own;
  Settings clean;  // for its launches alone. Host code could poison the driver's cache in its own
};

// As `examine`, for a submission that is run by its own host code.
Record examine_host(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
                    ReferenceSolver& solver);

// Throws MachineError unless host code that is known to work does so in the sandbox.
void require_working_host_code(const Settings& sandbox);

}  // namespace sgemm::grader
