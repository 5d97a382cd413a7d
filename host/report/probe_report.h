#pragma once

#include "engine/profile/profile.h"

namespace sgemm {

std::string format_probes(const Profile& profile);

}  // namespace sgemm
