#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

struct CsvRow {
  int64_t line = 1;
  std::vector<std::string> cells;  // without their quotes, and trimmed
  // Where each cell starts in the text, and then where one more would.
  std::vector<size_t> starts;
  bool unclosed_quote = false;

  // Empty past the row's end.
  std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

// RFC 4180, with any separator and any line ends. A run of spaces counts as one separator.
std::vector<CsvRow> split_csv(std::string_view text, char separator);

// Spreadsheets may save 256 as 256.0. But 1.000 and 1,000 could be either 1 or 1000, so they stay.
std::string_view without_zero_fraction(std::string_view number);

}  // namespace sgemm
