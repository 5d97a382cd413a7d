#include "marking/grades.h"

#include <algorithm>
#include <map>

#include "core/error.h"

namespace sgemm::grader {

std::optional<Handed> receive(const Enrolled& student, const Rubric& rubric, Grade& grade) {
  const Submission& submission = student.submission;
  grade = {submission.id,      submission.name,       submission.origins,
           student.matched_by, student.gradebook_row, student.override};
  try {
    Handed handed = read_submission(submission, rubric);
    grade.receipt = handed.receipt;
    if (!handed.fault) {
      grade.fingerprint = handed.fingerprint;
      return handed;
    }
    grade.record = {handed.fault->status(), handed.fault->what()};
    grade.mark = mark(grade.record, rubric);
  } catch (const MachineError& error) {
    grade.mark = withhold(error.what());
  }
  return std::nullopt;
}

void finish(Grade& grade, const Rubric& rubric, const std::vector<Stray>& strays) {
  Mark& mark = grade.mark;
  mark.review.insert(mark.review.begin(), grade.receipt.review.begin(), grade.receipt.review.end());
  if (grade.origins.empty() && std::ranges::any_of(strays, &Stray::may_be_misnamed))
    mark.review.emplace_back(
        "nothing was found for this student, but an entry that matches nobody may be theirs");
  grade.earned = mark.score;
  if (mark.score && grade.receipt.late) {
    grade.late_points = to_hundredths(*mark.score * rubric.late_cost);
    mark.score = to_hundredths(*mark.score - grade.late_points);
  }
  if (!grade.override) return;
  if (grade.override->score) {
    mark.score = grade.override->score;
    mark.review.clear();
  } else if (mark.score) {
    mark.score = to_hundredths(std::max(0.0, *mark.score + grade.override->adjust));
  }
}

std::vector<std::vector<const Grade*>> Grades::similar() const {
  std::map<std::string, size_t> places;
  std::vector<std::vector<const Grade*>> groups;
  for (const Grade& grade : submissions) {
    if (grade.fingerprint.empty()) continue;
    const auto [place, is_new] = places.emplace(grade.fingerprint, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&grade);
  }
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.size(); });
  return groups;
}

}  // namespace sgemm::grader
