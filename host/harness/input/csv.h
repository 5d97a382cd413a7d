#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sgemm {

struct CsvRow {
  int64_t line = 1;
  std::vector<std::string> cells;  // without their quotes; those of a CsvTable are trimmed too
  // Where each cell starts in the text, and then where one more would.
  std::vector<size_t> starts;
  bool unclosed_quote = false;

  // Empty past the row's end.
  std::string cell(size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

// RFC 4180, with any separator and any line ends. A run of spaces counts as one separator.
std::vector<CsvRow> split_csv(std::string_view text, char separator);

// What sets one kind of table apart from another.
struct CsvKind {
  // Whether the first of these rows is the header. None of them is empty.
  std::function<bool(std::span<const CsvRow>)> is_header;
  std::string_view needs;  // what a header would have, in case there is none
  bool (*is_comment)(const CsvRow&) = [](const CsvRow& row) {
    return row.cells[0].starts_with("# ");
  };
  bool may_have_spaces = false;  // between its cells
};

// A table as a person, a spreadsheet or a platform saved it. Titles may stand above the header, and
// the separator is the one that gives the header the most cells.
class CsvTable {
 public:
  // Throws InputError.
  CsvTable(std::string name, std::string_view text, const CsvKind& kind);

  const std::string& name() const { return name_; }
  const CsvRow& header() const { return header_; }
  // Those under the header, but for empty ones, comments and repeats of the header.
  const std::vector<CsvRow>& rows() const { return rows_; }
  char separator() const { return separator_; }

  // "roster.csv:3"
  std::string place(const CsvRow& row) const { return name_ + ":" + std::to_string(row.line); }
  InputError mistake(const CsvRow& row, const std::string& cause) const {
    return InputError{place(row) + ": " + cause};
  }

 protected:
  std::string name_;
  char separator_ = ',';
  CsvRow header_;
  std::vector<CsvRow> rows_;
};

// Spreadsheets may save 256 as 256.0. But 1.000 and 1,000 could be either 1 or 1000, so they stay.
std::string_view without_zero_fraction(std::string_view number);

}  // namespace sgemm
