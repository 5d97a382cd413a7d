#pragma once

#include <sys/types.h>

#include <set>

#include "base/device_info.h"

// PoCL's threads sleep between kernels. Linux often wakes two of them on one core and leaves them
// there for milliseconds, which doubles the time of a short kernel.

namespace sgemm {

using Threads = std::set<pid_t>;

// The other threads of `thread`'s process that have its name, as those that it starts do.
Threads namesakes_of(pid_t thread);

// Gives each thread one of the caller's cores, if they are as many as those cores and as the
// compute units of this PoCL device, and POCL_AFFINITY is not set. Returns whether it did.
bool pin_pocl_threads(const DeviceInfo& device, const Threads& threads);

// Gives them all of the caller's cores again.
void unpin_threads(const Threads& threads);

}  // namespace sgemm
