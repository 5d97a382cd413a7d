#pragma once

#include "check/host_code/host_examination.h"
#include "check/speed/submission_timer.h"

namespace sgemm::grader {

// As SubmissionTimer::time, in the way that the record's examination chose.
void time_host(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
               SubmissionTimer& timer, Record& record);

}  // namespace sgemm::grader
