#pragma once

#include <optional>

#include "base/progress.h"
#include "engine/profile/profile.h"
#include "harness/trial/trial.h"

namespace sgemm {

// Throws MachineError if one of the probes that every device can run fails. An issue rate that
// fails is left out, with a warning in the profile.
Profile probe_device(const Settings& settings, Progress& progress);

// Returns the file, or nothing after a warning if it cannot be written.
std::optional<std::filesystem::path> store_profile(const Profile& profile, Progress& progress);
// Nothing if there is none, or after a warning if it cannot be read.
std::optional<Profile> stored_profile(const DeviceInfo& device, Progress& progress);

}  // namespace sgemm
