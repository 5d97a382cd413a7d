#pragma once

#include <optional>
#include <string>

#include "harness/races/simulator.h"

// Simulations in the user's cache folder, by a digest of all that decides them. A file that cannot
// be read or written only costs the work again.

namespace sgemm {

std::optional<Simulation> cached_simulation(const std::string& key);
void cache_simulation(const std::string& key, const Simulation& simulation);

}  // namespace sgemm
