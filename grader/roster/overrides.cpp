#include "roster/overrides.h"

#include "core/format.h"
#include "core/strings.h"
#include "roster/roster.h"

namespace sgemm::grader {

std::vector<Override> read_overrides(const std::filesystem::path& path) {
  const auto is_header = [](std::span<const CsvRow> rows) {
    return find_column(rows[0], {"id"}) && find_column(rows[0], {"reason"}) &&
           find_column(rows[0], {"score", "adjust", "file"});
  };
  const Sheet sheet(path, is_header, "the columns id and reason, and score, adjust or file");
  std::vector<Override> overrides;
  for (const CsvRow& row : sheet.rows()) {
    const auto cell = [&](std::string_view name) {
      return row.cell(sheet.column({name}).value_or(SIZE_MAX));
    };
    const auto points = [&](std::string_view name) {
      const auto value = parse_points(cell(name));
      if (!value && !cell(name).empty())
        throw sheet.mistake(
            row, formatted("{} must be a number of points, not {}", name, quote(cell(name))));
      return value;
    };
    if (points("format").value_or(1) != 1)
      throw sheet.mistake(row, "this sgemm reads format 1; a later one needs a newer sgemm");
    const Override entry{read_key(sheet, row, sheet.column({"id"}).value()),
                         points("score"),
                         points("adjust").value_or(0),
                         cell("file"),
                         cell("reason"),
                         formatted("{}:{}", sheet.name(), row.line)};
    if (entry.id.empty()) throw sheet.mistake(row, "give the student's id");
    if (entry.reason.empty())
      throw sheet.mistake(row, "give a reason; the student's page shows it");
    if (entry.score && entry.adjust != 0) throw sheet.mistake(row, "give either score or adjust");
    if (entry.score && (*entry.score < 0 || cell("score").starts_with('+')))
      throw sheet.mistake(
          row, "score replaces the grader's; to add or take points, use the column adjust");
    if (!entry.score && !points("adjust") && entry.file.empty())
      throw sheet.mistake(row, "give a score, an adjust or a file");
    overrides.push_back(entry);
  }
  return overrides;
}

}  // namespace sgemm::grader
