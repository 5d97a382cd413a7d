#pragma once

#include <optional>

#include "engine/model/cost.h"

namespace sgemm {

// A GPU's rates as `sgemm probe` stored them, or else as sgemm ships them for that card. It
// measures nothing, and passes over a stored profile that cannot be read.
std::optional<Machine> known_rates(const DeviceInfo& device);

// Those, or else an estimate.
inline Machine machine_for(const DeviceInfo& device) {
  return known_rates(device).value_or(estimate_machine(device));
}

}  // namespace sgemm
