#pragma once

#include "base/progress.h"
#include "target/target.h"

// Makes the target of a tuning. Each function throws InputError for a mistake in the request.

namespace sgemm {

// `fast`, `split` or `clblast`: their winners are stored as tunings, and not written as a file.
bool is_library_name(const std::string& kernel);

TuningTarget library_target(const TargetRequest& request, const DeviceInfo& device,
                            const Shape& shape);
TuningTarget file_target(const TargetRequest& request, const DeviceInfo& device, const Shape& shape,
                         Progress& progress);

// Completes a file's target with what running the original has shown: its entry point and local
// size in `launch`, and whether another local size would do. It is a mistake for a constraint to
// name a local size that turns out not to be free.
void settle_axes(TuningTarget& target, const Manifest& launch, bool local_is_free,
                 const DeviceInfo& device);

inline TuningTarget make_target(const TargetRequest& request, const DeviceInfo& device,
                                const Shape& shape, Progress& progress) {
  return is_library_name(request.kernel) ? library_target(request, device, shape)
                                         : file_target(request, device, shape, progress);
}

}  // namespace sgemm
