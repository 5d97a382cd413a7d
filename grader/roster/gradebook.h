#pragma once

#include <map>
#include <optional>
#include <string>

#include "roster/roster.h"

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
  // What a row's cell holds now.
  std::string cell(size_t row) const { return list_.sheet.rows()[row].cell(column_); }
  // A score as the file would write it.
  std::string written(double score) const;
  // The file's bytes, with these scores in their rows and nothing else changed.
  std::string filled(const std::map<size_t, double>& scores) const;

 private:
  const Roster& list_;
  size_t column_;
  double scale_ = 1;
  bool decimal_comma_ = false;
};

}  // namespace sgemm::grader
