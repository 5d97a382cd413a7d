#include "intake/roster/gradebook.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/strings.h"
#include "intake/download/names.h"
#include "intake/roster/platform_sheets.h"

namespace sgemm::grader {
namespace {

using Columns = std::vector<size_t>;

std::vector<CsvRow> rows_of_students(const Roster& list) {
  std::vector<CsvRow> rows;
  rows.reserve(list.students.size());
  for (const Student& student : list.students) rows.push_back(list.row_of(student));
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
  if (list.platform == Platform::moodle)
    return moodle_grade_columns(list.sheet.header(), rows_of_students(list));
  return columns_where(list.sheet, [](const std::string& header) {
    return squeezed(header) == "grade" || squeezed(header) == "score";
  });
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

// Canvas's only assignment need not be this one: the export may be older than it, or filtered.
void require_own_assignment(const Roster& list, size_t column, const std::string& title) {
  const std::string& header = list.sheet.header().cells[column];
  const std::string name = canvas_assignment(header).value_or(header);
  const auto own = numbered_words(title);
  const auto listed = numbered_words(name);
  const bool shares_number = std::ranges::any_of(own, [&](const auto& wanted) {
    return std::ranges::any_of(listed,
                               [&](const auto& word) { return word.second == wanted.second; });
  });
  const bool is_graded = std::ranges::any_of(list.students, [&](const Student& student) {
    return !list.row_of(student).cell(column).empty();
  });
  const bool is_other = !own.empty() && !listed.empty() && !shares_number;
  if (!is_graded && !is_other) return;
  ask_for_column(
      list.sheet, {column},
      formatted("the gradebook's only assignment, {}, {}, and the rubric {}", quote(name),
                is_graded ? "has grades already" : "has a different number in its name",
                title.empty() ? "has no title" : "is for " + quote(title)));
}

// Moodle skips any grade that is not one of a scale's names.
void require_points(const Roster& list) {
  const auto& header = list.sheet.header();
  if (list.platform != Platform::moodle ||
      !find_column(header, {"scale", "skala", "bewertungsskala", "schaal", "bareme", "escala",
                            "scala", "척도"}))
    return;
  throw InputError(list.sheet.name() +
                   " grades on a scale, so Moodle would skip every score; set the assignment's "
                   "grade type to Point, and download the worksheet again");
}

size_t choose_column(const Roster& list, const GradebookChoices& choices) {
  const Sheet& sheet = list.sheet;
  require_points(list);
  const Columns possible = possible_columns(list);
  if (choices.column.empty()) {
    Columns titled = columns_named(sheet, choices.title);
    if (titled.size() == 1 &&
        (list.platform == Platform::none || std::ranges::count(possible, titled[0]) > 0))
      return titled[0];
    if (possible.size() != 1)
      ask_for_column(sheet, possible, "it is unclear which column takes the grades");
    if (list.platform == Platform::canvas) require_own_assignment(list, possible[0], choices.title);
    return possible[0];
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
    const std::string cell = list.row_of(student).cell(named[0]);
    return !cell.empty() && (!parse_points(cell) || cell == student.number ||
                             std::ranges::count(student.keys, cell) > 0);
  });
  if (std::ranges::count(possible, named[0]) == 0 &&
      (names_students || list.platform == Platform::canvas ||
       (list.platform == Platform::moodle && !possible.empty())))
    ask_for_column(sheet, possible,
                   quote(sheet.header().cells[named[0]]) + " is not a column of grades");
  return named[0];
}

// Canvas's rows of points possible and of posting policies.
std::set<size_t> rows_without_id(const Roster& list) {
  std::set<size_t> rows;
  const size_t id = list.sheet.column({"id"}).value();
  for (size_t i = 0; i < list.sheet.rows().size(); i++) {
    const CsvRow& row = list.sheet.rows()[i];
    if (row.cell(id).empty() &&
        (i < list.students.front().row || squeezed(row.cell(0)) == "pointspossible"))
      rows.insert(i);
  }
  return rows;
}

// Canvas has the maximum in a row above the students, and Moodle in a column beside the grades.
std::string points_possible(const Roster& list, size_t column) {
  const std::vector<CsvRow>& rows = list.sheet.rows();
  if (list.platform == Platform::moodle)
    return rows[list.students.front().row.value()].cell(
        list.sheet.column({"maximumgrade"}).value_or(column + 1));
  if (list.platform != Platform::canvas) return "";
  for (const size_t i : rows_without_id(list)) {
    if (parse_points(rows[i].cell(column))) return rows[i].cell(column);
  }
  return "";
}

// In any language it ends in a bracket, and follows "Last modified (submission)".
std::optional<size_t> grade_date_column(const Sheet& sheet, size_t grade) {
  if (const auto named = sheet.column({"lastmodifiedgrade"})) return named;
  const Columns bracketed = columns_where(sheet, [](const std::string& header) {
    return header.ends_with(')') || header.ends_with("）");
  });
  const bool is_translated = !sheet.column({"identifier"});
  return is_translated && !bracketed.empty() && bracketed.back() > grade
             ? std::optional(bracketed.back())
             : std::nullopt;
}

}  // namespace

Gradebook::Gradebook(const Roster& list, const GradebookChoices& choices)
    : list_(list), column_(choose_column(list, choices)) {
  const std::string most = points_possible(list, column_);
  const bool is_moodle = list.platform == Platform::moodle;
  maximum_ = parse_points(most);
  if (is_moodle) date_column_ = grade_date_column(list.sheet, column_);
  const double out_of = choices.out_of.value_or(choices.max_score);
  if (is_moodle && maximum_ && out_of > *maximum_ + kRounding) {
    throw InputError(
        formatted("{0}: {1} is out of {2}, but the scores are out of {3}, so Moodle would skip the "
                  "higher scores; give --out-of {2} to scale them, or raise the assignment's "
                  "maximum and download the worksheet again",
                  list.sheet.name(), quote(heading()), *maximum_, out_of));
  }
  if (maximum_ && !choices.out_of && std::abs(*maximum_ - choices.max_score) > kRounding) {
    throw InputError(formatted(
        "{0}: {1} is out of {2}, and the rubric out of {3}; give --out-of {2} to scale the "
        "scores, or --out-of {3} to write them as they are",
        list.sheet.name(), quote(heading()), *maximum_, choices.max_score));
  }
  if (choices.max_score > 0) scale_ = out_of / choices.max_score;
  std::string marks;
  const auto add_mark = [&](const std::string& cell) {
    const size_t mark = cell.find_last_of(",.");
    if (mark != std::string::npos && parse_points(cell)) marks += cell[mark];
  };
  add_mark(most);
  for (const CsvRow& row : list.sheet.rows()) add_mark(row.cell(column_));
  // Spreadsheets take semicolons where the comma is the decimal mark.
  decimal_comma_ = marks.empty() ? list.sheet.separator() == ';' : marks[0] == ',';
}

double Gradebook::scaled(double score) const { return std::round(100 * score * scale_) / 100; }

std::string Gradebook::written(double points) const {
  return replaced(formatted("{}", points), ".", decimal_comma_ ? "," : ".");
}

std::string Gradebook::filled(const std::map<size_t, std::string>& cells) const {
  if (list_.platform != Platform::canvas) return list_.sheet.with_cells(column_, cells);
  std::set<size_t> rows = rows_without_id(list_);
  for (const auto& [row, cell] : cells) rows.insert(row);
  std::set<size_t> columns = canvas_identity_columns(list_.sheet.header());
  columns.insert(column_);
  return list_.sheet.extract(rows, columns, column_, cells);
}

// The maximum, and perhaps the state of a marking workflow, come between the grade and this answer.
bool Gradebook::is_locked(size_t row) const {
  if (list_.platform != Platform::moodle) return false;
  const CsvRow& cells = list_.sheet.rows()[row];
  if (const auto named = list_.sheet.column({"gradecanbechanged"}))
    return moodle_says_no(cells.cell(*named));
  return moodle_says_no(cells.cell(column_ + 2)) || moodle_says_no(cells.cell(column_ + 3));
}

std::string Gradebook::grade_date(size_t row) const {
  return list_.sheet.rows()[row].cell(date_column_.value_or(SIZE_MAX));
}

std::string Gradebook::version_of(const CsvRow& row) const {
  return formatted("{} {}", moodle_number(row.cell(moodle_identifiers(list_.sheet.header()))),
                   row.cell(date_column_.value_or(SIZE_MAX)));
}

std::string Gradebook::row_version(size_t row) const { return version_of(list_.sheet.rows()[row]); }

std::map<std::string, std::string> Gradebook::changes_in(const std::filesystem::path& copy) const {
  std::map<std::string, std::string> own;
  for (const CsvRow& row : list_.sheet.rows()) own[version_of(row)] = row.cell(column_);
  std::map<std::string, std::string> changes;
  const Roster uploaded = read_roster(copy, list_.sheet.encoding());
  for (const CsvRow& row : uploaded.sheet.rows()) {
    const auto same = own.find(version_of(row));
    if (same != own.end() && same->second != row.cell(column_))
      changes[same->first] = row.cell(column_);
  }
  return changes;
}

}  // namespace sgemm::grader
