#include "harness/source/build_log.h"

#include <algorithm>
#include <array>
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

// A name in capitals that the compiler does not know, as a -D of the host's would be.
std::string undefined_constant(const std::string& error) {
  const bool is_unknown = contains(error, "undeclared identifier") ||
                          contains(error, "unknown type name") || error.ends_with("is undefined");
  const std::vector<std::string> parts = split(replaced(error, "\"", "'"), '\'');
  if (!is_unknown || parts.size() < 3) return "";
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return std::ranges::none_of(parts[1], is_small) ? parts[1] : "";
}

// What another vendor's compiler, or a host that asks for OpenCL 2, would accept.
bool is_of_dialect(const std::string& error) {
  constexpr std::array kSigns = {"outermost scope",
                                 "work_group_",
                                 "sub_group",
                                 "intel_",
                                 "amd_",
                                 "_linear_id",
                                 "cl_khr_",
                                 "is ambiguous",
                                 "program scope variable",
                                 "changes address space"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return contains(error, sign); });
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

KernelFault build_fault(std::string_view log, const Source& source) {
  const std::string message = explain_build_log(log, source);
  std::vector<std::string> errors;
  std::vector<std::string> names;
  for (const std::string& entry : split(log, '\n')) {
    const auto error = parse_error(entry);
    if (!error) continue;
    errors.push_back(error->text);
    const std::string name = undefined_constant(error->text);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  // Later errors may only follow from the first.
  if (!errors.empty() && !undefined_constant(errors[0]).empty()) {
    return {Cause::undefined_name,
            formatted("the file does not define {}; if its host does, give -D {}=VALUE, or put "
                      "that under [defines] in a manifest\n{}",
                      join(names, ", "), names[0], message)};
  }
  if (!errors.empty() && std::ranges::all_of(errors, is_of_dialect))
    return {Cause::dialect,
            message + "\nAnother driver, or another version of OpenCL C, may accept this"};
  return {Cause::build_error, message};
}

}  // namespace sgemm
