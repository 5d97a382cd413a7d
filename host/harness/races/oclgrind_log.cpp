#include "harness/races/oclgrind_log.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/format.h"
#include "base/strings.h"
#include "harness/trial/diagnosis.h"

namespace sgemm {
namespace {

// Other reports are left alone. "Index exceeds static array size" also meets the harmless use of a
// 2-D array as a flat one, and an access that does leave the array is reported as invalid too.
std::optional<Finding> classify(const std::string& heading) {
  const std::string text = lowercase(heading);
  const char* memory = contains(text, "local memory")     ? "a __local array"
                       : contains(text, "private memory") ? "a private array"
                                                          : "A, B or C";
  if (contains(text, "data race")) return {{Cause::race, formatted("a data race on {}", memory)}};
  if (contains(text, "divergence"))
    return {{Cause::divergence, "only some work-items of a group reach this barrier"}};
  if (contains(text, "read-only")) return {{Cause::overrun, "a write to A or B"}};
  if (text.starts_with("invalid read"))
    return {{Cause::overrun, formatted("a read outside {}", memory)}};
  if (text.starts_with("invalid write"))
    return {{Cause::overrun, formatted("a write outside {}", memory)}};
  if (contains(text, "uninitialized"))
    return {{Cause::uninitialised, "the kernel uses a value that was never set"}};
  return std::nullopt;
}

// A race's report names its two work-items, as in "First entity: Global(1,0,0) ... Group(0,0,0)".
bool names_two_groups(std::span<const std::string> report) {
  std::set<std::string> groups;
  for (const std::string& line : report) {
    if (contains(line, " entity: ") && contains(line, "Global(") && contains(line, "Group("))
      groups.insert(line.substr(line.rfind("Group(")));
  }
  return groups.size() > 1;
}

Diagnosis mistake_behind(Cause cause, const std::string& heading,
                         std::span<const std::string> report, const Source& source) {
  constexpr std::string_view kKernel = "\tKernel: ";
  const auto named = std::ranges::find_if(
      report, [&](const std::string& line) { return line.starts_with(kKernel); });
  const std::string_view entry =
      named == report.end() ? "" : trim(std::string_view(*named).substr(kKernel.size()));
  if (cause == Cause::divergence) return find_early_return(source, source.text(), entry);
  if (cause == Cause::uninitialised) return find_unset_sum(source, source.text(), entry);
  // No barrier would keep two work-items from writing to one place.
  if (cause != Cause::race || !contains(heading, "local memory") ||
      heading.starts_with("Write-write"))
    return {};
  return missing_barrier();
}

void add_places(Finding& finding, const std::vector<const SourceLine*>& lines,
                const Source& source) {
  constexpr size_t kLongestLine = 200;
  if (lines.empty()) return;
  const auto place = [&](const SourceLine* line) {
    return formatted("{}:{}", source.files[line->file], line->number);
  };
  finding.text = formatted("{}: {}", place(lines[0]), finding.text);
  if (finding.diagnosis.place.empty()) finding.diagnosis.place = place(lines[0]);
  if (lines.size() > 1) finding.text += ", with " + place(lines[1]);
  for (const SourceLine* line : lines)
    finding.text += formatted("\n  {}: {}", line->number, trim(line->text).substr(0, kLongestLine));
}

}  // namespace

// A report is a heading, and indented lines under it.
OclgrindLog parse_oclgrind_log(std::string_view log, const Source& source) {
  constexpr std::string_view kPlace = "\tAt line ";
  OclgrindLog result;
  const std::vector<std::string> lines = split(log, '\n');
  for (size_t i = 0; i < lines.size(); i++) {
    if (lines[i].empty() || lines[i].starts_with('\t')) continue;
    result.gave_up |= contains(lines[i], "FATAL ERROR") || contains(lines[i], "suppressing");
    if (contains(lines[i], "FATAL ERROR")) break;  // what follows comes of the work that it dropped
    auto finding = classify(lines[i]);
    size_t end = i + 1;
    while (end < lines.size() && lines[end].starts_with('\t')) end++;
    const std::span report = std::span(lines).subspan(i + 1, end - i - 1);
    if (finding && finding->cause == Cause::race && names_two_groups(report))
      finding = {Cause::race_between_groups, "a data race on C between two work-groups"};
    if (!finding || std::ranges::count(result.findings, finding->cause, &Finding::cause) > 0)
      continue;
    std::vector<const SourceLine*> places;
    for (const std::string& text : report) {
      if (!text.starts_with(kPlace)) continue;
      const SourceLine* line = source.line(std::atoll(&text[kPlace.size()]));
      if (line != nullptr && std::count(places.begin(), places.end(), line) == 0)
        places.push_back(line);
    }
    finding->diagnosis = mistake_behind(finding->cause, lines[i], report, source);
    add_places(*finding, places, source);
    result.findings.push_back(*finding);
  }
  // A race or a stray read leaves values unset too.
  if (result.findings.size() > 1)
    std::erase_if(result.findings,
                  [](const Finding& found) { return found.cause == Cause::uninitialised; });
  // What follows a barrier that some work-items skip is no clue to the cause.
  std::stable_partition(result.findings.begin(), result.findings.end(),
                        [](const Finding& found) { return found.cause == Cause::divergence; });
  return result;
}

}  // namespace sgemm
