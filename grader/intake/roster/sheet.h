#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "harness/input/csv.h"
#include "harness/input/decode.h"

namespace sgemm::grader {

// A table of students, which can be written back with only some cells changed.
class Sheet : public CsvTable {
 public:
  // `encoding` is that of a file that is not Unicode, and may be empty. Throws InputError.
  Sheet(const std::filesystem::path& path, const std::string& encoding, const CsvKind& kind);

  const std::string& encoding() const { return encoding_; }

  // The first of the names that a column has, whatever its letter case, accents and spaces.
  std::optional<size_t> column(std::initializer_list<std::string_view> names) const;

  // The row's cell in that column; empty if there is no such column.
  std::string cell(const CsvRow& row, std::initializer_list<std::string_view> names) const {
    return row.cell(column(names).value_or(SIZE_MAX));
  }

  // The file's bytes, with new text in one column of some rows.
  std::string with_cells(size_t column, const std::map<size_t, std::string>& by_row) const;

  // The same with only the header and these rows, and only these columns, in their order.
  std::string extract(const std::set<size_t>& rows, const std::set<size_t>& columns, size_t column,
                      const std::map<size_t, std::string>& by_row) const;

 private:
  Sheet(const Decoded& saved, const std::string& name, const CsvKind& kind);

  std::string_view saved_cell(const CsvRow& row, size_t column) const;
  std::string saved_value(const CsvRow& row, size_t column, const std::string& value) const;

  std::string encoding_;
  std::string mark_;  // of the byte order
  std::string text_;
};

// The same search in a row that may be a header.
std::optional<size_t> find_column(const CsvRow& header,
                                  std::initializer_list<std::string_view> names);

// Points are written in hundredths, so those that differ by less than this are the same.
constexpr double kRounding = 0.005;

// "85.5", "85,5" or "1,085.5".
std::optional<double> parse_points(std::string_view cell);

}  // namespace sgemm::grader
