#pragma once

namespace sgemm {

// Whether this process was forked from one that had started OpenCL, by us or by itself. It then has
// the driver's state without its threads, and any call into the driver may hang.
bool has_lost_opencl();

// Throws a Failure with SGEMM_NO_DEVICE if so. Otherwise no later child may use OpenCL, as it could
// inherit a lock of ours that is held.
void require_own_opencl();

}  // namespace sgemm
