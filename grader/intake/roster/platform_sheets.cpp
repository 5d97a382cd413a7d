#include "intake/roster/platform_sheets.h"

#include <algorithm>

#include "base/strings.h"
#include "intake/download/names.h"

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

size_t moodle_identifiers(const CsvRow& header) {
  return find_column(header, {"identifier"}).value_or(0);
}

bool is_moodle_header(std::span<const CsvRow> rows) {
  constexpr size_t kFewestColumns = 6;
  const std::vector<std::string>& header = rows[0].cells;
  const size_t column = moodle_identifiers(rows[0]);
  const auto has_number = [&](const CsvRow& row) {
    return !moodle_number(row.cell(column)).empty();
  };
  const auto first = std::ranges::find_if(rows, has_number);
  const bool is_title =
      header.size() < 2 || 2 * std::ranges::count(header, "") >= std::ssize(header);
  if (is_title || first == rows.begin() || first == rows.end()) return false;
  const std::string identifier = first->cell(column);
  const std::string word =
      identifier.substr(0, identifier.size() - moodle_number(identifier).size());
  std::vector<CsvRow> students;
  std::copy_if(first, rows.end(), std::back_inserter(students),
               [&](const CsvRow& row) { return row.cell(column).starts_with(word); });
  return squeezed(word) == "participant" || (header.size() >= kFewestColumns && word.size() > 3 &&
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

std::vector<size_t> moodle_grade_columns(const CsvRow& header, std::span<const CsvRow> rows) {
  const auto named = find_column(header, {"grade"});
  return named ? std::vector{*named} : moodle_grade_columns(rows);
}

std::set<size_t> canvas_identity_columns(const CsvRow& header) {
  std::set<size_t> columns;
  // A course's own columns, such as Notes, follow Section, and an import would change them too.
  bool is_leading = !find_column(header, {"section"});
  for (size_t i = 0; i < header.cells.size(); i++) {
    const std::string name = squeezed(header.cells[i]);
    is_leading = is_leading && !canvas_assignment(header.cells[i]) && name != "notes";
    if (is_leading || is_among(name, {"student", "lastname", "firstname", "id", "sisuserid",
                                      "sisloginid", "integrationid", "rootaccount", "section"}))
      columns.insert(i);
  }
  return columns;
}

}  // namespace sgemm::grader
