#pragma once

#include "host/host_examination.h"
#include "speed/timekeeper.h"

namespace sgemm::grader {

// As Timekeeper::time, in the way that the record's examination chose.
void time_host(const HostCode& code, const Rubric& rubric, const HostCells& cells,
               Timekeeper& timekeeper, Record& record);

}  // namespace sgemm::grader
