#pragma once

#include <optional>
#include <string>

#include "base/device_info.h"
#include "engine/manifest/expression.h"

namespace sgemm {

// Gives `parameters` the values that `overrides` has for any of them. Returns how many changed.
int override_values(Variables& parameters, const Variables& overrides);

// Says which constraint of a built-in kernel's manifest the parameters break, if any.
std::optional<std::string> parameter_fault(const std::string& stem, const Variables& parameters,
                                           const DeviceInfo& device);

}  // namespace sgemm
