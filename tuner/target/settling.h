#pragma once

#include "target/target.h"

namespace sgemm {

// Completes the target with what running the original has shown: its entry point and local size in
// `launch`, and whether another local size would do. Throws InputError if a constraint names a
// local size that turns out not to be free.
void settle_axes(TuningTarget& target, const Manifest& launch, bool local_is_free,
                 const DeviceInfo& device);

}  // namespace sgemm
