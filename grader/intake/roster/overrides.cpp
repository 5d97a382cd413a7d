#include "intake/roster/overrides.h"

#include <cmath>

#include "base/format.h"
#include "base/format_version.h"
#include "base/strings.h"
#include "intake/roster/roster.h"

namespace sgemm::grader {

std::vector<Override> read_overrides(const std::filesystem::path& path, double max_score,
                                     const std::string& encoding) {
  const auto is_header = [](std::span<const CsvRow> rows) {
    return find_column(rows[0], {"id"}) && find_column(rows[0], {"reason"}) &&
           find_column(rows[0], {"score", "adjust", "file"});
  };
  const Sheet sheet(path, encoding,
                    {is_header, "the columns id and reason, and score, adjust or file"});
  std::vector<Override> overrides;
  for (const CsvRow& row : sheet.rows()) {
    const auto cell = [&](std::string_view name) { return sheet.cell(row, {name}); };
    const auto points = [&](std::string_view name) {
      const auto value = parse_points(cell(name));
      if (!value && !cell(name).empty())
        throw sheet.mistake(
            row, formatted("{} must be a number of points, not {}", name, quote(cell(name))));
      const size_t mark = cell(name).find_last_of(",.");
      if (value && mark != std::string::npos && mark + 4 == cell(name).size() &&
          std::abs(*value) >= 1 && 1000 * std::abs(*value) <= max_score)
        throw sheet.mistake(
            row, formatted("{} could mean {} or {}; write the number in one of those two ways",
                           quote(cell(name)), *value, std::round(1000 * *value)));
      return value;
    };
    require_known_format(std::llround(points("format").value_or(1)), 1, sheet.place(row));
    const Override entry{read_key(sheet, row, sheet.column({"id"}).value()),
                         points("score"),
                         points("adjust").value_or(0),
                         cell("file"),
                         cell("reason"),
                         sheet.place(row)};
    if (entry.id.empty()) throw sheet.mistake(row, "the row has no id; give the student's id");
    if (entry.reason.empty())
      throw sheet.mistake(
          row, "the row has no reason; give a reason, which the student's page will show");
    if (entry.score && entry.adjust != 0)
      throw sheet.mistake(row, "the row fills both score and adjust; give only one of them");
    if (entry.score && (*entry.score < 0 || cell("score").starts_with('+')))
      throw sheet.mistake(row,
                          "the column score replaces the whole score, so it takes no sign; to add "
                          "or subtract points, use the column adjust");
    if (entry.score > max_score + kRounding) {
      throw sheet.mistake(row,
                          formatted("the score of {} is {}, and the rubric is out of {}; correct "
                                    "it, or give extra credit in the column adjust",
                                    quote(entry.id), *entry.score, max_score));
    }
    if (std::abs(entry.adjust) > max_score + kRounding) {
      throw sheet.mistake(
          row, formatted("the adjustment for {} is {}, which is more than all {} points of "
                         "the rubric; correct it",
                         quote(entry.id), entry.adjust, max_score));
    }
    if (!entry.score && !points("adjust") && entry.file.empty())
      throw sheet.mistake(row, "the row changes nothing; fill in score, adjust or file");
    overrides.push_back(entry);
  }
  return overrides;
}

}  // namespace sgemm::grader
