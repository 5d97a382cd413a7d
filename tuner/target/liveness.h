#pragma once

#include <string_view>

#include "engine/manifest/manifest.h"

namespace sgemm {

// A constant that only a constraint names changes nothing that runs.
inline std::vector<std::string> launch_expressions(Manifest manifest) {
  manifest.constraints.clear();
  return expressions_of(std::move(manifest));
}

// Tries the values of the constants that an #if depends on. It drops each value that removes the
// kernel, meets an #error or gives the same code as another, and each constant that is left with
// its own value alone. With no entry, any of the file's kernels will do.
ParameterValues without_dead_values(const ParameterValues& switches, std::string_view source,
                                    const Manifest& manifest);

}  // namespace sgemm
