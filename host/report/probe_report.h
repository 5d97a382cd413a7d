#pragma once

#include "profile/profile.h"

namespace sgemm {

std::string format_probes(const Profile& profile);

}  // namespace sgemm
