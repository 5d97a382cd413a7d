#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/shape.h"

namespace sgemm {

struct NamedShape {
  std::string name;
  Shape shape;
  int64_t line = 0;
  std::map<std::string, std::string> cells;       // of the other columns that were asked for
  std::array<std::optional<bool>, 2> transposed;  // of A and B, where the file says
};

// Reads a table with the columns m, n and k, and optionally name, batch, transpose_a and
// transpose_b, in any order and case. Commas, semicolons, tabs, bars or spaces may separate them.
// Titles above the header, empty rows, # comments and a row of totals are passed over. Throws an
// InputError that names `file_name` and the line.
std::vector<NamedShape> parse_shapes(std::string_view text, const std::string& file_name,
                                     const std::vector<std::string>& other_columns = {});

}  // namespace sgemm
