#include "intake/code/course_code.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "intake/code/fingerprint.h"
#include "intake/code/kernel_text.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

Defines defines_needed(const Source& source, Defines defines) {
  if (defines.empty()) return defines;
  const std::string text = source.text();
  std::erase_if(defines, [&](const auto& define) { return !mentions(text, define.first); });
  const std::vector<Token> code = active_code(text);
  for (size_t i = 1; i < code.size(); i++) {
    if (is_type_word(code[i - 1].text) || (i + 1 < code.size() && code[i + 1].text == "="))
      defines.erase(std::string(code[i].text));
  }
  return defines;
}

std::map<std::string, std::string> kernel_fingerprints(const Source& source,
                                                       const Defines& defines) {
  auto kernels = code_of_kernels(normalize(with_defines(source, defines).text()));
  for (auto& [name, code] : kernels) code = fingerprint(code);
  return kernels;
}

}  // namespace

Source with_defines(Source source, const Defines& defines) {
  for (const auto& [name, value] : defines_needed(source, defines))
    source.lines.insert(source.lines.begin(), {formatted("#define {} {}", name, value), 0, 0});
  return source;
}

std::string define_options(const Source& source, const Defines& defines) {
  Defines given = defines_needed(source, defines);
  if (given.empty()) return "";
  // The -D of `sgemm run` would replace the file's own value.
  const std::string text = with_defines(source, defines).text();
  const size_t own_start = text.size() - source.text().size();
  for (const Definition& definition : find_constants(text).definitions) {
    if (definition.active && definition.begin >= own_start) given.erase(definition.name);
  }
  std::string options;
  for (const auto& [name, value] : given) {
    options += parse_real(value) || is_identifier(value) ? formatted("-D {}={} ", name, value)
                                                         : formatted("-D '{}={}' ", name, value);
  }
  return options;
}

std::set<std::string> handed_out_kernels(const Source& source, const Rubric& rubric) {
  std::set<std::string> names;
  if (!rubric.handout) return names;
  std::set<std::string> handed_out;
  for (const auto& [name, print] : kernel_fingerprints(*rubric.handout, rubric.defines))
    handed_out.insert(print);
  for (const auto& [name, print] : kernel_fingerprints(source, rubric.defines)) {
    if (handed_out.contains(print)) names.insert(name);
  }
  return names;
}

std::string handout_fingerprint(const Rubric& rubric) {
  return rubric.handout ? fingerprint(normalize(rubric.handout->text())) : "";
}

}  // namespace sgemm::grader
