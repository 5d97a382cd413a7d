#pragma once

#include "exam/referee.h"
#include "intake/host_code.h"
#include "record/record.h"

namespace sgemm::grader {

struct HostCells {
  Settings own;
  Settings clean;  // for its launches alone. Host code could poison the driver's cache in its own
};

// As `examine`, for a submission that is run by its own host code.
Record examine_host(const HostCode& code, const Rubric& rubric, const HostCells& cells,
                    Referee& referee);

// Throws MachineError unless host code that is known to work does so in the cell.
void require_working_host_code(const Settings& cell);

}  // namespace sgemm::grader
