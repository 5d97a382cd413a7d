#include <cmath>

#include "base/format.h"
#include "base/strings.h"
#include "publish/reports.h"

namespace sgemm::grader {
namespace {

bool holds_points(const std::string& cell, double points) {
  const auto value = parse_points(cell);
  return value && std::abs(*value - points) < kRounding;
}

// Why a student's cell is not to be filled; empty if it is.
std::string obstacle_to(const Grade& grade, const Gradebook& gradebook) {
  if (!grade.gradebook_row) return "is not in the gradebook";
  const std::string before = gradebook.cell(*grade.gradebook_row);
  // An excusal, or a grade for work that is not here, is the teacher's to change.
  const bool is_decided =
      grade.override && (grade.override->score || !grade.override->file.empty());
  if (!before.empty() && !is_decided &&
      (grade.mark.status == Status::missing || !parse_points(before)))
    return "keeps the existing grade " + quote(before);
  if (!grade.mark.score) return "has no score until you review the submission";
  if (grade.is_unconfirmed())
    return formatted("would get {}, once you confirm the submission",
                     gradebook.scaled(*grade.mark.score));
  if (gradebook.is_locked(*grade.gradebook_row))
    return "has a grade that is locked or overridden in Moodle's gradebook";
  return "";
}

// Moodle skips a row whose grade has changed since the row's date.
std::string reason_to_skip(const Gradebook& gradebook, size_t row, double points,
                           const std::set<std::string>& earlier) {
  const std::string before = gradebook.cell(row);
  const std::string date = gradebook.grade_date(row);
  for (const std::string& cell : earlier) {
    if (!holds_points(cell, points))
      return formatted(
          "if you have uploaded the {} that an earlier run wrote into this worksheet; "
          "then download a fresh worksheet, and run this command with it",
          cell);
  }
  if (holds_points(before, points)) return "";
  if (date == "-" && !before.empty())
    return "if this filled worksheet was uploaded before; then download a fresh worksheet, and run "
           "this command with it";
  if (!moodle_reads_date(date))
    return formatted(
        "because Moodle cannot read the date {}; set Moodle to English, download a fresh "
        "worksheet, and keep English for the upload",
        quote(date));
  return "";
}

}  // namespace

std::string fill_gradebook(const Gradebook& gradebook, Grades& grades, WrittenGrades& written) {
  FilledGradebook& report = grades.gradebook.emplace(FilledGradebook{gradebook.heading()});
  const bool is_moodle = gradebook.platform() == Platform::moodle;
  std::map<size_t, std::string> cells;
  bool has_late_cost = false;
  for (const Grade& grade : grades.submissions) {
    if (const std::string obstacle = obstacle_to(grade, gradebook); !obstacle.empty()) {
      report.left.push_back(formatted("{} {}", grade.id, obstacle));
      continue;
    }
    const size_t row = *grade.gradebook_row;
    double points = gradebook.scaled(*grade.mark.score);
    if (const auto most = gradebook.maximum(); is_moodle && most && points > *most) {
      report.notes.push_back(formatted(
          "{} earned {} but gets {}, as Moodle accepts no grade above the assignment's maximum",
          grade.id, points, *most));
      points = *most;
    }
    const std::string& cell = cells[row] = gradebook.written(points);
    if (const std::string before = gradebook.cell(row);
        !before.empty() && !holds_points(before, points))
      report.changed.push_back(formatted("{} from {} to {}", grade.id, before, cell));
    has_late_cost |= grade.late_points > 0;
    if (!is_moodle) continue;
    std::set<std::string>& earlier = written[gradebook.row_version(row)];
    if (const std::string reason = reason_to_skip(gradebook, row, points, earlier); !reason.empty())
      report.may_be_skipped.push_back(
          formatted("{}: Moodle will skip the grade {} {}", grade.id, cell, reason));
    if (!holds_points(gradebook.cell(row), points)) earlier.insert(cell);
  }
  report.filled = std::ssize(cells) - std::ssize(report.may_be_skipped);
  if (has_late_cost && gradebook.platform() == Platform::canvas)
    report.notes.emplace_back(
        "the rubric has deducted points for late work, so Canvas's own late policy must be off");
  return gradebook.filled(cells);
}

}  // namespace sgemm::grader
