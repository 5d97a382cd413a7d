#pragma once

#include <map>
#include <optional>
#include <string>

#include "intake/roster/roster.h"

namespace sgemm::grader {

struct GradebookChoices {
  std::string column;            // a header, or a number from 1; empty to find it
  std::string title;             // the rubric's, which may name it
  double max_score = 0;          // the rubric's
  std::optional<double> out_of;  // what a full score is written as
};

// The column of an exported table that is to get the grades.
class Gradebook {
 public:
  // Throws an InputError that asks for whatever is unclear. `list` must outlive it.
  Gradebook(const Roster& list, const GradebookChoices& choices);

  const std::string& heading() const { return list_.sheet.header().cells[column_]; }
  Platform platform() const { return list_.platform; }
  // The column's own maximum, if the table has one.
  std::optional<double> maximum() const { return maximum_; }
  // What a row's cell holds now.
  std::string cell(size_t row) const { return list_.sheet.rows()[row].cell(column_); }

  // A score in the column's points.
  double scaled(double score) const;
  // Those as the file would write them.
  std::string written(double points) const;
  // The file to upload, with these cells in their rows. For Canvas it holds no other grade, nor a
  // row for any other student, as an import would set each of those back to what was exported. Any
  // other table stays as it is.
  std::string filled(const std::map<size_t, std::string>& cells) const;

  // Of Moodle's worksheet: whether the grade cannot be changed, its "Last modified (grade)", and a
  // name for the row that changes with that date.
  bool is_locked(size_t row) const;
  std::string grade_date(size_t row) const;
  std::string row_version(size_t row) const;
  // The cells of a copy of the worksheet that are not as they are here, by those names. Throws
  // InputError.
  std::map<std::string, std::string> changes_in(const std::filesystem::path& copy) const;

 private:
  std::string version_of(const CsvRow& row) const;

  const Roster& list_;
  size_t column_;
  std::optional<double> maximum_;
  std::optional<size_t> date_column_;
  double scale_ = 1;
  bool decimal_comma_ = false;
};

}  // namespace sgemm::grader
