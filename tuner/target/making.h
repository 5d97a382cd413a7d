#pragma once

#include "base/progress.h"
#include "target/target.h"

// Each throws InputError for any mistake that shows without running the kernel.

namespace sgemm {

// `fast`, `split` or `clblast`: their winners are stored as tunings, and not written as a file.
bool is_library_name(const std::string& kernel);

TuningTarget library_target(const TargetRequest& request, const DeviceInfo& device,
                            const Shape& shape);
TuningTarget file_target(const TargetRequest& request, const DeviceInfo& device, const Shape& shape,
                         Progress& progress);

inline TuningTarget make_target(const TargetRequest& request, const DeviceInfo& device,
                                const Shape& shape, Progress& progress) {
  return is_library_name(request.kernel) ? library_target(request, device, shape)
                                         : file_target(request, device, shape, progress);
}

}  // namespace sgemm
