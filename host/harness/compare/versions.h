#pragma once

#include "harness/trial/candidates.h"

// `-D TS=8,16,32` asks for a version of each kernel for each value.

namespace sgemm {

// The numbers of a list such as 8,16,32, or else the value alone.
std::vector<std::string> listed_values(const std::string& value);

// As choose_candidates, with a candidate such as "my.cl TS=8" for each combination of the lists
// that a kernel uses. Throws InputError if there are too many.
std::vector<Candidate> choose_versions(const KernelChoice& choice, Progress& progress);

// Whether the row is of that kernel, with or without values after its name.
bool is_version_of(std::string_view row, std::string_view kernel);

}  // namespace sgemm
