#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/manifest/manifest.h"

// What to tune in a file that comes with no list of parameters.

namespace sgemm {

// The constants that are written as a plain number, and have one value throughout the file.
Variables literal_constants(std::string_view source);

// Those of them that the kernel or its launch uses, with the values round their own that keep it.
ParameterValues propose_parameters(std::string_view source, const Manifest& manifest);

// Where the source divides one constant by another and nothing remains, it counts on that.
std::vector<std::string> implied_constraints(std::string_view source);

}  // namespace sgemm
