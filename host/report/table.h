#pragma once

#include <string>
#include <vector>

namespace sgemm {

// Aligned columns of text that is safe for a terminal. The first row is the header.
// The first `text_columns` are aligned left and the rest right.
std::string format_table(std::vector<std::vector<std::string>> rows, size_t text_columns);

}  // namespace sgemm
