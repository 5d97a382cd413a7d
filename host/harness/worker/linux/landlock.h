#pragma once

#include "harness/worker/confinement.h"

namespace sgemm {

// The first with which a compiler can move files between the folders of its cache.
constexpr int kOldestLandlock = 2;

// The version of Landlock's ABI, or 0 if there is none. SGEMM_LANDLOCK_ABI lowers it.
int landlock_abi();

// Limits the files of the calling thread and of all that it starts. Throws MachineError.
void restrict_files(const Confinement& confinement);

}  // namespace sgemm
