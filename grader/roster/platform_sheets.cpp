#include "roster/platform_sheets.h"

#include <algorithm>

#include "core/strings.h"
#include "names/names.h"

namespace sgemm::grader {

std::optional<std::string> canvas_assignment(const std::string& header) {
  const size_t open = header.rfind('(');
  if (open == std::string::npos || !header.ends_with(')') ||
      !is_number(header.substr(open + 1, header.size() - open - 2)))
    return std::nullopt;
  return std::string(trim(header.substr(0, open)));
}

bool is_canvas_header(std::span<const CsvRow> rows) {
  const CsvRow& header = rows.front();
  const bool has_assignment = std::ranges::any_of(
      header.cells, [](const std::string& cell) { return canvas_assignment(cell).has_value(); });
  return find_column(header, {"id"}) > 0 &&
         (has_assignment || find_column(header, {"sisuserid", "sisloginid"}));
}

std::string moodle_number(const std::string& identifier) {
  const size_t first = identifier.find_first_of("0123456789");
  if (first == 0 || first == std::string::npos || !is_number(identifier.substr(first))) return "";
  return identifier.substr(first);
}

bool is_moodle_header(std::span<const CsvRow> rows) {
  constexpr size_t kFewestColumns = 6;
  if (rows.size() < 2 || rows[0].cells.size() < 2 || !moodle_number(rows[0].cells[0]).empty())
    return false;
  const std::string& first = rows[1].cells[0];
  if (moodle_number(first).empty()) return false;
  const std::string word = first.substr(0, first.size() - moodle_number(first).size());
  std::vector<CsvRow> students;
  std::ranges::copy_if(rows, std::back_inserter(students),
                       [&](const CsvRow& row) { return row.cells[0].starts_with(word); });
  return squeezed(word) == "participant" ||
         (rows[0].cells.size() >= kFewestColumns && word.size() > 3 &&
          !moodle_grade_columns(students).empty());
}

std::vector<size_t> moodle_grade_columns(std::span<const CsvRow> rows) {
  std::vector<size_t> columns;
  for (size_t column = 1; !rows.empty() && column + 1 < rows[0].cells.size(); column++) {
    const auto most = parse_points(rows[0].cell(column + 1));
    const auto fits = [&](const CsvRow& row) {
      return parse_points(row.cell(column + 1)) == most &&
             (row.cell(column).empty() || parse_points(row.cell(column)));
    };
    if (most > 0 && std::ranges::all_of(rows, fits)) columns.push_back(column);
  }
  return columns;
}

bool moodle_says_late(const std::string& cell) {
  const size_t dash = cell.find(" - ");
  if (dash == std::string::npos || cell.find_first_of("0123456789", dash) == std::string::npos)
    return false;
  return std::ranges::any_of(words_of(cell.substr(dash)), [](const std::string& word) {
    constexpr std::array kWords = {"late",   "spät",  "später",  "laat",    "tard",
                                   "retard", "tarde", "ritardo", "atrasado"};
    return std::ranges::count(kWords, word) > 0 || word.starts_with("늦");
  });
}

}  // namespace sgemm::grader
