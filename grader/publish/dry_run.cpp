// Who is matched with what, before anything runs.
#include "base/format.h"
#include "base/strings.h"
#include "publish/reports.h"
#include "publish/wording.h"
#include "report/table.h"

namespace sgemm::grader {
namespace {

std::string origin_text(const Grade& grade) {
  if (grade.origins.empty()) return "-";
  return headline(grade.origins[0], 48) +
         (grade.origins.size() > 1 ? formatted(" +{}", grade.origins.size() - 1) : "");
}

}  // namespace

std::string dry_run_text(const Grades& grades, int64_t kept) {
  TextRows rows = {{"id", "name", "from", "matched by", "kernel", "host code", "late"}};
  std::string remarks;
  int ready = 0;
  for (const Grade& grade : grades.submissions) {
    const Receipt& receipt = grade.receipt;
    rows.push_back({grade.id, name_text(grade), origin_text(grade), grade.matched_by,
                    receipt.file.empty() ? std::string(to_string(grade.mark.status)) : receipt.file,
                    receipt.host_file, receipt.late ? "late" : ""});
    ready += grade.mark.status == Status::ok ? 1 : 0;
    if (!grade.origins.empty() && grade.mark.review.empty())
      remarks += remark(grade.id, grade.mark.message);
    if (grade.mark.review.empty()) remarks += remark(grade.id, join(receipt.notes, " "));
    if (grade.override) remarks += remark(grade.id, "overridden: " + grade.override->reason);
  }
  std::string text = format_table(without_empty_columns(rows), rows[0].size()) + "\n" +
                     footnotes_text(remarks, grades);
  constexpr size_t kMostPairs = 25;
  const std::vector<NearCopy>& copies = grades.near_copies;
  if (!copies.empty())
    text += "These submissions have code that is alike, which is no proof of copying:\n";
  for (size_t i = 0; i < std::min(copies.size(), kMostPairs); i++)
    text += formatted("  {}\n", pair_text(copies[i]));
  if (copies.size() > kMostPairs)
    text += formatted("  and {} more, which --json lists\n", copies.size() - kMostPairs);
  if (!copies.empty()) text += "\n";
  if (grades.gradebook)
    text += formatted("The grades would go into the column {}.\n", quote(grades.gradebook->column));
  if (kept > 0)
    text +=
        formatted("The results would also keep {} from earlier runs.\n", counted(kept, "grade"));
  return text + formatted("There is code to grade in {} of {}. Nothing was run or written.\n",
                          ready, counted(std::ssize(grades.submissions), "submission"));
}

std::string dry_run_json(const Grades& grades) {
  Json submissions = Json::array();
  for (const Grade& grade : grades.submissions) {
    Json& entry = submissions.emplace_back(Json{
        {"id", grade.id},
        {"status", grade.mark.status == Status::ok ? Json() : Json(to_string(grade.mark.status))},
        {"message", grade.mark.message},
        {"notes", grade.receipt.notes},
        {"review", grade.mark.review}});
    entry.update(intake_json(grade));
  }
  return json_document(
      {{"dry_run", true},
       {"near_copies", near_copies_json(grades)},
       {"unmatched", strays_json(grades)},
       {"gradebook", grades.gradebook ? Json{{"column", grades.gradebook->column}} : Json()},
       {"submissions", submissions}});
}

}  // namespace sgemm::grader
