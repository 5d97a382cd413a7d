#include "core/format.h"
#include "core/strings.h"
#include "publish/reports.h"

namespace sgemm::grader {

std::string fill_gradebook(const Gradebook& gradebook, Grades& grades) {
  FilledGradebook& report = grades.gradebook.emplace(FilledGradebook{gradebook.heading()});
  std::map<size_t, double> scores;
  for (const Grade& grade : grades.submissions) {
    const std::string before = grade.gradebook_row ? gradebook.cell(*grade.gradebook_row) : "";
    // An excusal, or a grade from another download, is the teacher's to change.
    const bool stands =
        !before.empty() && !grade.override && (grade.origins.empty() || !parse_points(before));
    const std::string obstacle = !grade.gradebook_row ? "is not in it"
                                 : !grade.mark.score  ? "has no score until a person has looked"
                                 : stands             ? "keeps " + quote(before)
                                                      : "";
    if (obstacle.empty()) {
      scores[*grade.gradebook_row] = *grade.mark.score;
    } else {
      report.left.push_back(formatted("{} {}", grade.id, obstacle));
    }
  }
  report.filled = std::ssize(scores);
  return gradebook.filled(scores);
}

}  // namespace sgemm::grader
