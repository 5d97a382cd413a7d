#include "roster/gradebook.h"

#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/strings.h"
#include "names/names.h"
#include "roster/platform_sheets.h"

namespace sgemm::grader {
namespace {

using Columns = std::vector<size_t>;

std::vector<CsvRow> rows_of_students(const Roster& list) {
  std::vector<CsvRow> rows;
  rows.reserve(list.students.size());
  for (const Student& student : list.students)
    rows.push_back(list.sheet.rows()[student.row.value()]);
  return rows;
}

Columns columns_where(const Sheet& sheet, const std::function<bool(const std::string&)>& holds) {
  Columns columns;
  for (size_t i = 0; i < sheet.header().cells.size(); i++) {
    if (holds(sheet.header().cells[i])) columns.push_back(i);
  }
  return columns;
}

Columns columns_named(const Sheet& sheet, const std::string& name) {
  return columns_where(sheet, [&](const std::string& header) {
    return !squeezed(name).empty() &&
           (squeezed(header) == squeezed(name) ||
            squeezed(canvas_assignment(header).value_or("")) == squeezed(name));
  });
}

Columns possible_columns(const Roster& list) {
  if (list.platform == Platform::canvas)
    return columns_where(list.sheet, [](const std::string& header) {
      return canvas_assignment(header).has_value();
    });
  Columns columns = columns_where(list.sheet, [](const std::string& header) {
    return squeezed(header) == "grade" || squeezed(header) == "score";
  });
  return columns.empty() && list.platform == Platform::moodle
             ? moodle_grade_columns(rows_of_students(list))
             : columns;
}

[[noreturn]] void ask_for_column(const Sheet& sheet, Columns columns, const std::string& cause) {
  if (columns.empty())
    columns = columns_where(sheet, [](const std::string& /*header*/) { return true; });
  std::string list;
  for (const size_t column : columns)
    list += formatted("\n  {:>2}  {}", column + 1, one_line(sheet.header().cells[column]));
  throw InputError(formatted("{}: {}; give --column with one of these numbers or names:{}",
                             sheet.name(), cause, list));
}

size_t choose_column(const Roster& list, const GradebookChoices& choices) {
  const Sheet& sheet = list.sheet;
  const Columns possible = possible_columns(list);
  if (choices.column.empty()) {
    Columns titled = columns_named(sheet, choices.title);
    if (titled.size() == 1 &&
        (list.platform == Platform::none || std::ranges::count(possible, titled[0]) > 0))
      return titled[0];
    if (possible.size() == 1) return possible[0];
    ask_for_column(sheet, possible, "it is unclear which column takes the grades");
  }
  Columns named = columns_named(sheet, choices.column);
  const int64_t number = parse_integer(choices.column).value_or(0);
  if (named.empty() && number >= 1 && number <= std::ssize(sheet.header().cells))
    named = {size_t(number - 1)};
  if (named.size() != 1)
    ask_for_column(sheet, possible,
                   formatted("{} column is named {}", named.empty() ? "no" : "more than one",
                             quote(choices.column)));
  const bool names_students = std::ranges::all_of(list.students, [&](const Student& student) {
    const std::string cell = sheet.rows()[student.row.value()].cell(named[0]);
    return !cell.empty() && (!parse_points(cell) || cell == student.number ||
                             std::ranges::count(student.keys, cell) > 0);
  });
  if (std::ranges::count(possible, named[0]) == 0 &&
      (names_students || list.platform == Platform::canvas))
    ask_for_column(sheet, possible,
                   quote(sheet.header().cells[named[0]]) + " is no column of grades");
  return named[0];
}

// Canvas has a row of them above the students, and Moodle a column beside the grades.
std::string points_possible(const Roster& list, size_t column) {
  const std::vector<CsvRow>& rows = list.sheet.rows();
  const size_t first = list.students.front().row.value();
  if (list.platform == Platform::moodle)
    return rows[first].cell(list.sheet.column({"maximumgrade"}).value_or(column + 1));
  for (size_t i = 0; i < first && list.platform == Platform::canvas; i++) {
    if (parse_points(rows[i].cell(column))) return rows[i].cell(column);
  }
  return "";
}

}  // namespace

Gradebook::Gradebook(const Roster& list, const GradebookChoices& choices)
    : list_(list), column_(choose_column(list, choices)) {
  const std::string most = points_possible(list, column_);
  if (const auto points = parse_points(most);
      points && !choices.out_of && std::abs(*points - choices.max_score) > 0.005) {
    throw InputError(
        formatted("{}: {} is out of {}, and the rubric out of {}; give --out-of {} to scale the "
                  "scores, or --out-of {} to write them as they are",
                  list.sheet.name(), quote(heading()), *points, choices.max_score, *points,
                  choices.max_score));
  }
  if (choices.out_of && choices.max_score > 0) scale_ = *choices.out_of / choices.max_score;
  std::string numbers = parse_points(most) ? most : "";
  for (const CsvRow& row : list.sheet.rows())
    numbers += parse_points(row.cell(column_)) ? row.cell(column_) : "";
  // Spreadsheets take semicolons where the comma is the decimal mark.
  decimal_comma_ =
      contains(numbers, ",") || (!contains(numbers, ".") && list.sheet.separator() == ';');
}

std::string Gradebook::written(double score) const {
  return replaced(formatted("{}", std::round(100 * score * scale_) / 100), ".",
                  decimal_comma_ ? "," : ".");
}

std::string Gradebook::filled(const std::map<size_t, double>& scores) const {
  std::map<size_t, std::string> cells;
  for (const auto& [row, score] : scores) cells[row] = written(score);
  return list_.sheet.with_cells(column_, cells);
}

}  // namespace sgemm::grader
