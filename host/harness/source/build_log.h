#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "harness/source/source.h"

namespace sgemm {

// The compiler's first errors as "file:line:column: error: ...", each above the user's own line.
// Where no error has a place, it gives the log without its warnings.
std::string explain_build_log(std::string_view log, const Source& source);

// The same as a fault, whose cause tells whether the host or the driver may be why it failed.
KernelFault build_fault(std::string_view log, const Source& source);

}  // namespace sgemm
