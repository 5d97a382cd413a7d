#include "harness/input/shapes_file.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/input/csv.h"

namespace sgemm {
namespace {

using Columns = std::multimap<std::string, size_t>;

// "Transpose A" and BLAS's "transA" are both transpose_a.
std::string column_name(const std::string& heading) {
  std::string name = lowercase(heading);
  std::string letters = name;
  std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  for (const char* word : {"transpose", "transposed", "trans"}) {
    for (const std::string matrix : {"a", "b"}) {
      if (letters == word + matrix || letters == matrix + word) return "transpose_" + matrix;
    }
  }
  return name;
}

std::optional<bool> read_yes_or_no(const std::string& name, const std::string& cell) {
  const std::string word = lowercase(without_zero_fraction(cell));
  if (word.empty()) return {};
  if (std::ranges::count(std::array{"yes", "y", "true", "t", "1"}, word) > 0) return true;
  if (std::ranges::count(std::array{"no", "n", "false", "f", "0"}, word) > 0) return false;
  throw InputError(formatted("{} must be yes or no, not {}", name, quote(cell)));
}

std::optional<Columns> as_header(const CsvRow& record) {
  Columns columns;
  for (size_t i = 0; i < record.cells.size(); i++) columns.emplace(column_name(record.cells[i]), i);
  if (!columns.contains("m") || !columns.contains("n") || !columns.contains("k"))
    return std::nullopt;
  return columns;
}

NamedShape read_shape(const CsvRow& record, const Columns& columns,
                      const std::vector<std::string>& other_columns) {
  const auto cell = [&](const std::string& name) -> std::string {
    if (columns.count(name) > 1) throw InputError("the header has two columns named " + name);
    const auto column = columns.find(name);
    return column != columns.end() ? record.cell(column->second) : "";
  };
  const auto size = [&](const std::string& name) {
    if (contains(cell(name), "E+")) {
      throw InputError(
          formatted("{} is {}, which may have lost digits; format the column as a number", name,
                    quote(cell(name))));
    }
    return parse_size(without_zero_fraction(cell(name)), name);
  };
  const Shape shape{size("m"), size("n"), size("k"), cell("batch").empty() ? 1 : size("batch")};
  NamedShape named{cell("name").empty() ? to_string(shape) : cell("name"), shape, record.line};
  for (const std::string& name : other_columns)
    named.cells[name] = without_zero_fraction(cell(name));
  named.transposed = {read_yes_or_no("transpose_a", cell("transpose_a")),
                      read_yes_or_no("transpose_b", cell("transpose_b"))};
  return named;
}

// "#1,64,64,64" is a shape named #1 where names come first; else it is a row switched off.
bool is_shapes_comment(const CsvRow& row) {
  return row.cells[0].starts_with('#') && !parse_integer(row.cells[0].substr(1)) && !as_header(row);
}

// A spreadsheet's last row may add up the others.
bool ends_in_total(const std::vector<NamedShape>& shapes) {
  Shape sum{0, 0, 0};
  for (size_t i = 0; i + 1 < shapes.size(); i++)
    sum = {sum.m + shapes[i].shape.m, sum.n + shapes[i].shape.n, sum.k + shapes[i].shape.k};
  const Shape& last = shapes.back().shape;
  const std::string name = lowercase(shapes.back().name);
  return (contains(name, "total") || name.starts_with("sum")) &&
         sum == Shape{last.m, last.n, last.k};
}

}  // namespace

std::vector<NamedShape> parse_shapes(std::string_view text, const std::string& file_name,
                                     const std::vector<std::string>& other_columns) {
  const CsvTable table(
      file_name, text,
      {[](std::span<const CsvRow> rows) { return as_header(rows[0]).has_value(); },
       "the columns m, n and k, and may have name, batch, transpose_a and transpose_b",
       is_shapes_comment, true});
  const Columns columns = as_header(table.header()).value();
  const bool names_come_first = column_name(table.header().cells[0]) == "name";
  std::vector<NamedShape> shapes;
  for (const CsvRow& row : table.rows()) {
    if ((row.cells[0].starts_with('#') && !names_come_first) || as_header(row) == columns) continue;
    shapes.push_back(
        at_place(table.place(row), [&] { return read_shape(row, columns, other_columns); }));
  }
  if (!shapes.empty() && ends_in_total(shapes)) shapes.pop_back();
  if (shapes.empty())
    throw InputError(file_name + " has a header but no shapes; add a row under it");
  return shapes;
}

}  // namespace sgemm
