#pragma once

#include "check/host_code/host_executor.h"

namespace sgemm::grader {

// The launches that host code makes on a shape, as a kernel that a trusted worker runs in a sandbox
// of its own. They are screened anew. Throws a KernelFault if they cannot be followed.
Candidate launches_of(HostExecutor& host, const Shape& shape, const Rubric& rubric);

}  // namespace sgemm::grader
