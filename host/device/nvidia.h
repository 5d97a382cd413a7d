#pragma once

#include <filesystem>
#include <optional>

#include "core/device_info.h"

namespace sgemm {

bool is_nvidia(const DeviceInfo& device);

// Corrects what NVIDIA's driver says of its devices. Other devices are left alone.
void correct_nvidia_limits(DeviceInfo& device);

// GPU containers often hold NVIDIA's OpenCL driver with no ICD file to name it. If so, this points
// the loader at a folder that does. Call it before the process first uses OpenCL.
void expose_nvidia_driver();

// Fills `folder` with the ICD files of `system_folder` and one for NVIDIA. Does nothing and
// returns false if NVIDIA is registered already.
bool write_vendor_folder(const std::filesystem::path& system_folder,
                         const std::filesystem::path& folder);

}  // namespace sgemm
