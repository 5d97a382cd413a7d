#pragma once

#include <vector>

#include "harness/launch/launch.h"

namespace sgemm {

// The ways to call a file's kernels that agree with the manifest, likeliest first. They have a
// geometry only where the manifest gives one. Throws a KernelFault if there is no way.
std::vector<Launch> possible_readings(const std::vector<Signature>& signatures,
                                      const Manifest& manifest, const DeviceInfo& device,
                                      const Variables& constants = {});

// A kernel that is right only with an input transposed, or with sizes that go against their names,
// more likely has a mistake in an index than a convention of its own. Unless the file gives a sign
// that this is meant, this puts back the storage and the roles that the kernel declares.
Launch as_declared(Launch found, const std::vector<Launch>& readings,
                   const std::vector<Signature>& signatures);

}  // namespace sgemm
