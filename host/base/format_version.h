#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/format.h"

namespace sgemm {

// The one check of a stored file's version. `name` is the file as a message should call it.
inline void require_known_format(int64_t format, int64_t newest, std::string_view name) {
  if (format >= 1 && format <= newest) return;
  throw InputError(formatted("{} has format {}, and this sgemm reads formats up to {}; {}", name,
                             format, newest, format < 1 ? "correct it" : "use a newer sgemm"));
}

}  // namespace sgemm
