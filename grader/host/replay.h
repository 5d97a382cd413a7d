#pragma once

#include "host/host_performer.h"

namespace sgemm::grader {

// The launches that host code makes on a shape, as a kernel that a trusted worker runs in a cell of
// its own. They are screened anew. Throws a KernelFault if they cannot be followed.
Contender launches_of(HostPerformer& host, const Shape& shape, const Rubric& rubric);

}  // namespace sgemm::grader
