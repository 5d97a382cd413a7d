#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "harness/trial/trial.h"

// What a shard of `bench` has measured on one shape.
namespace sgemm {

void save_outcomes(const std::filesystem::path& path, const std::vector<Outcome>& outcomes);

// Nothing if the file is absent or damaged. Throws InputError for one of a later format.
std::optional<std::vector<Outcome>> load_outcomes(const std::filesystem::path& path);

}  // namespace sgemm
