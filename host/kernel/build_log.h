#pragma once

#include <string>
#include <string_view>

#include "kernel/source.h"

namespace sgemm {

// The compiler's first errors as "file:line:column: error: ...", each above the user's own line.
// A log in which no error has a place comes back as it is.
std::string explain_build_log(std::string_view log, const Source& source);

}  // namespace sgemm
