#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The part of Python that T1 files are written in. Mistakes are InputErrors that point at the
// place.

namespace sgemm {

// As a manifest's expression. It means the same as long as nothing that is divided is negative.
std::string translate_python(std::string_view expression);

// Lists, ranges and comprehensions of whole numbers, and sums of those.
std::vector<int64_t> evaluate_python_list(std::string_view text);

}  // namespace sgemm
