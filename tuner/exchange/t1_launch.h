#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/progress.h"
#include "target/target.h"

// The call that a T1 file's KernelSpecification describes. Each function throws InputError.

namespace sgemm {

// From the Arguments M, N and K, or else from a ProblemSize of three numbers.
std::optional<Shape> read_t1_shape(const nlohmann::json& kernel);

// Adds the work-group, the grid and the arguments to a request that has its parameters and defines.
void read_t1_launch(const nlohmann::json& kernel, std::string_view source, TargetRequest& request,
                    Progress& progress);

}  // namespace sgemm
