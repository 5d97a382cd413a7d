#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "publish/reports.h"
#include "publish/wording.h"
#include "report/page.h"

namespace sgemm::grader {
namespace {

// Its numbered lines, in runs that match or do not.
Json side_of_pair(const Grade& grade, const std::set<size_t>& matching) {
  constexpr size_t kMostLines = 1000;
  constexpr size_t kLongestLine = 300;
  std::vector<std::string> lines = split(grade.code, '\n');
  while (!lines.empty() && trim(lines.back()).empty()) lines.pop_back();
  const size_t shown = std::min(lines.size(), kMostLines);
  Json runs = Json::array();
  for (size_t line = 0; line < shown;) {
    const bool matches = matching.contains(line);
    std::string text;
    for (; line < shown && matching.contains(line) == matches; line++)
      text += formatted("{:4} {}\n", line + 1, headline(lines[line], kLongestLine));
    runs.push_back({{"matches", matches}, {"text", text}});
  }
  return {{"id", one_line(grade.id)},
          {"group", one_line(grade.group)},
          {"file", one_line(grade.receipt.file)},
          {"runs", runs},
          {"more", lines.size() > shown ? counted(int64_t(lines.size() - shown), "line") : ""}};
}

}  // namespace

std::string near_copies_page(const Grades& grades) {
  std::map<std::string, const Grade*> by_id;
  for (const Grade& grade : grades.submissions) by_id[grade.id] = &grade;
  Json pairs = Json::array();
  for (const NearCopy& copy : grades.near_copies) {
    pairs.push_back(
        {{"number", pairs.size() + 1},
         {"pair", pair_text(copy)},
         {"sides", Json::array({side_of_pair(*by_id.at(copy.ids[0]), copy.lines[0]),
                                side_of_pair(*by_id.at(copy.ids[1]), copy.lines[1])})}});
  }
  return render_page("data/near_copies_page.html",
                     {{"title", grades.rubric.title}, {"pairs", pairs}});
}

}  // namespace sgemm::grader
