#include "harness/source/build_log.h"

#include <optional>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

struct Diagnostic {
  int64_t line = 0;
  int64_t column = 0;
  std::string text;
};

// Clang prints "path:4:19: error: text", and PoCL "error: path:4:19: text".
std::optional<Diagnostic> parse_error(const std::string& entry) {
  const std::vector<std::string> fields = split(entry, ':');
  for (size_t i = 1; i + 2 < fields.size(); i++) {
    const auto line = parse_integer(fields[i]);
    const auto column = parse_integer(fields[i + 1].substr(0, fields[i + 1].find(' ')));
    if (!line || !column) continue;
    // PoCL follows a place inside a macro with " <Spelling=path:1:9>".
    size_t first = i + 2;
    if (contains(fields[i + 1], "<Spelling")) first += 2;
    const bool labelled = first < fields.size() && fields[first].ends_with(" error");
    if (!labelled && !fields[0].ends_with("error")) return std::nullopt;
    first = std::min(first + (labelled ? 1 : 0), fields.size());
    const std::vector<std::string> rest(fields.begin() + int64_t(first), fields.end());
    return Diagnostic{*line, *column, std::string(trim(join(rest, ":")))};
  }
  return std::nullopt;
}

// A linker's or an assembler's errors, without the warnings round them.
std::string errors_without_place(std::string_view log) {
  constexpr size_t kLongestLog = 2000;
  std::vector<std::string> lines = split(log, '\n');
  std::erase_if(lines, [](const std::string& line) {
    return trim(line).empty() || contains(lowercase(line), "warning");
  });
  std::string text = lines.empty() ? std::string(trim(log)) : join(lines, "\n");
  text.resize(std::min(text.size(), kLongestLog));
  if (contains(text, "too much shared data"))
    text += "\nThe __local arrays are too large for the device; use smaller tiles";
  return text;
}

}  // namespace

std::string explain_build_log(std::string_view log, const Source& source) {
  constexpr size_t kMostErrors = 5;
  constexpr size_t kLongestLine = 200;
  std::vector<std::string> errors;
  size_t count = 0;
  for (const std::string& entry : split(log, '\n')) {
    const auto error = parse_error(entry);
    const SourceLine* line = error ? source.line(error->line) : nullptr;
    if (!error || line == nullptr || ++count > kMostErrors) continue;
    errors.push_back(formatted("{}:{}:{}: error: {}\n  {}", source.files[line->file], line->number,
                               error->column, error->text,
                               trim(line->text).substr(0, kLongestLine)));
  }
  if (count > kMostErrors) errors.push_back(formatted("and {} more", count - kMostErrors));
  return errors.empty() ? errors_without_place(log) : join(errors, "\n");
}

}  // namespace sgemm
