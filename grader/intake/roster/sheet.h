#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "harness/input/csv.h"

namespace sgemm::grader {

// A table as a spreadsheet or a platform saved it, which can be written back with only some cells
// changed.
class Sheet {
 public:
  // Whether the first of these rows is the header. None of them is empty.
  using IsHeader = std::function<bool(std::span<const CsvRow>)>;

  // Throws InputError. `needs` says what a header would have, in case there is none.
  Sheet(const std::filesystem::path& path, const std::string& names_encoding,
        const IsHeader& is_header, std::string_view needs);

  const std::string& name() const { return name_; }
  const CsvRow& header() const { return header_; }
  // Those under the header, but for empty ones, comments and repeats of the header.
  const std::vector<CsvRow>& rows() const { return rows_; }
  char separator() const { return separator_; }

  // The first of the names that a column has, whatever its letter case, accents and spaces.
  std::optional<size_t> column(std::initializer_list<std::string_view> names) const;

  // A mistake that names the row's line.
  InputError mistake(const CsvRow& row, const std::string& cause) const;

  // The file's bytes, with new text in one column of some rows.
  std::string with_cells(size_t column, const std::map<size_t, std::string>& by_row) const;

  // The same with only the header and these rows, and only these columns, in their order.
  std::string extract(const std::set<size_t>& rows, const std::set<size_t>& columns, size_t column,
                      const std::map<size_t, std::string>& by_row) const;

 private:
  void decode(const std::string& bytes, const std::string& names_encoding);
  std::string_view saved_cell(const CsvRow& row, size_t column) const;
  std::string saved_value(const CsvRow& row, size_t column, const std::string& value) const;
  void keep_rows(std::span<const CsvRow> rows);

  std::string name_;
  std::string encoding_;
  std::string mark_;  // of the byte order
  std::string text_;
  char separator_ = ',';
  CsvRow header_;
  std::vector<CsvRow> rows_;
};

// The same search in a row that may be a header.
std::optional<size_t> find_column(const CsvRow& header,
                                  std::initializer_list<std::string_view> names);

// Points are written in hundredths, so those that differ by less than this are the same.
constexpr double kRounding = 0.005;

// "85.5", "85,5" or "1,085.5".
std::optional<double> parse_points(std::string_view cell);

}  // namespace sgemm::grader
