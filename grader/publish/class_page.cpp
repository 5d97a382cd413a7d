#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "publish/reports.h"
#include "publish/wording.h"
#include "report/page.h"
#include "report/table.h"

namespace sgemm::grader {
namespace {

// Of a page's name, only bytes outside ASCII need it.
std::string percent_encoded(std::string_view path) {
  std::string link;
  for (const unsigned char c : path)
    link += c < 0x80 ? std::string(1, char(c)) : formatted("%{:02X}", c);
  return link;
}

PageObject link_to(const Grade& grade) {
  return {{"id", one_line(grade.id)}, {"link", percent_encoded(grade.page)}};
}

PageObject class_row(const Grade& grade) {
  constexpr size_t kLongestMessage = 140;
  const Mark& mark = grade.mark;
  PageObject row = link_to(grade);
  row.insert({{"name", grade.name == grade.id ? "" : one_line(grade.name)},
              {"marks", marks_text(grade)},
              {"status", std::string(to_string(mark.status))},
              {"score", mark.score ? formatted("{:.2f}", *mark.score) : "-"},
              {"gflops", mark.figures ? figure(mark.figures->gflops, 3) : "-"},
              {"ratio", mark.figures ? figure(mark.figures->vs_clblast, 3) : "-"},
              {"local", local_text(grade.record.launch)},
              {"message", headline(mark.message, kLongestMessage)}});
  return row;
}

PageData distribution(const Grades& grades) {
  constexpr int kBins = 10;
  const double most = grades.rubric.max_score();
  std::vector<double> scores;
  std::array<int, kBins> counts{};
  for (const Grade& grade : grades.submissions) {
    if (!grade.mark.score || most == 0 || (grade.kept && grade.kept->max_score != most)) continue;
    scores.push_back(*grade.mark.score);
    counts.at(std::min(kBins - 1, int(kBins * scores.back() / most + 1e-9)))++;
  }
  if (scores.empty()) return false;
  PageList bins;
  for (int bin = 0; bin < kBins; bin++) {
    bins.emplace_back(PageObject{
        {"from", points_text(most * bin / kBins)},
        {"count", std::to_string(counts.at(bin))},
        {"height", formatted("{:.1f}", 7.0 * counts.at(bin) / std::ranges::max(counts))}});
  }
  return PageObject{
      {"bins", bins},
      {"summary", formatted("Median {}, quartiles {} and {}, of {} with a score. Each bar runs "
                            "from its number to the next.",
                            points_text(median(scores)), points_text(quantile(scores, 0.25)),
                            points_text(quantile(scores, 0.75)), scores.size())}};
}

PageData gradebook_section(const Grades& grades) {
  if (!grades.gradebook) return false;
  return PageObject{{"summary", printable(formatted("{} filled in, in its column {}.",
                                                    counted(grades.gradebook->filled, "cell"),
                                                    quote(grades.gradebook->column)))},
                    {"lines", page_texts(gradebook_lines(*grades.gradebook))}};
}

std::vector<std::string> method_of(const Grades& grades) {
  const Rubric& rubric = grades.rubric;
  std::vector<std::string> lines;
  if (rubric.correctness) {
    std::vector<std::string> shapes;
    for (const Shape& shape : rubric.correctness->shapes) shapes.push_back(to_string(shape));
    lines.push_back(formatted("Correctness: {} points over {}{}.",
                              points_text(rubric.correctness->points), join(shapes, ", "),
                              rubric.padding ? "; padding is allowed" : ""));
  }
  if (rubric.speed)
    lines.push_back(
        formatted("Speed on {}: {}.", to_string(rubric.speed->shape), scale_text(*rubric.speed)));
  lines.push_back(
      formatted("A race costs {:.0f}%, and an overrun {:.0f}%, of the points that it touches.",
                100 * rubric.race_cost, 100 * rubric.overrun_cost));
  if (rubric.host)
    lines.emplace_back("Each kernel is run by the host code that came with it, if any did.");
  if (rubric.speed && rubric.counts_transfers())
    lines.emplace_back("The times take in the transfers, as do CLBlast's and the ladder's.");
  if (rubric.late_cost > 0)
    lines.push_back(formatted("Being late costs {:.0f}% of the score.", 100 * rubric.late_cost));
  std::vector<double> clblast_ms;
  for (const Grade& grade : grades.submissions) {
    if (grade.record.timed()) clblast_ms.push_back(median(grade.record.speed.clblast_ms));
  }
  if (!clblast_ms.empty()) {
    lines.push_back(formatted("Drift: beside the submissions, CLBlast took from {} to {} ms.",
                              figure(std::ranges::min(clblast_ms), 3),
                              figure(std::ranges::max(clblast_ms), 3)));
  }
  return lines;
}

}  // namespace

std::string class_page(const Grades& grades) {
  PageList rows;
  PageList review;
  PageList gaps;
  PageList choices;
  for (const Grade& grade : grades.submissions) {
    rows.emplace_back(class_row(grade));
    if (!grade.record.unchecked.empty()) gaps.emplace_back(link_to(grade));
    std::vector<std::string> notes = grade.receipt.notes;
    if (grade.override)
      notes.push_back(formatted("Overridden, from {} points: {}", points_text(grade.earned),
                                grade.override->reason));
    if (!notes.empty()) choices.emplace_back(link_to(grade)).set("notes", page_texts(notes));
    if (grade.mark.review.empty()) continue;
    PageObject entry = link_to(grade);
    entry.insert({{"reasons", page_texts(grade.mark.review)}, {"withheld", !grade.mark.score}});
    review.emplace_back(entry);
  }
  std::vector<std::string> strays;
  strays.reserve(grades.strays.size());
  for (const Stray& stray : grades.strays)
    strays.push_back(one_line(formatted("{}: {}", stray.origin, stray.reason)));
  PageList groups;
  for (const auto& group : grades.similar()) {
    PageList members;
    for (const Grade* grade : group) members.emplace_back(link_to(*grade));
    groups.emplace_back(PageObject{{"members", members}});
  }
  return render_page(
      "data/class_page.html",
      {{"title", grades.rubric.title.empty() ? "Grades" : printable(grades.rubric.title)},
       {"conditions", printable(conditions_text(grades))},
       {"tally", formatted("{}: {}", counted(std::ssize(grades.submissions), "submission"),
                           tally_text(grades))},
       {"max_score", points_text(grades.rubric.max_score())},
       {"unchecked", page_texts(grades.unchecked)},
       {"has_review", !review.empty()},
       {"review", review},
       {"distribution", distribution(grades)},
       {"gradebook", gradebook_section(grades)},
       {"has_strays", !strays.empty()},
       {"strays", page_texts(strays)},
       {"has_choices", !choices.empty()},
       {"choices", choices},
       {"rows", rows},
       {"groups", groups},
       {"has_gaps", !gaps.empty()},
       {"gaps", gaps},
       {"method", page_texts(method_of(grades))}});
}

}  // namespace sgemm::grader
