#include "intake/code/screening.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/format.h"
#include "base/strings.h"
#include "engine/manifest/tokens.h"

namespace sgemm::grader {
namespace {

constexpr std::string_view kTrigraphEnds = "=/'()!<>-";
constexpr std::string_view kTrigraphMeanings = "#\\^[]|{}~";
constexpr std::string_view kIncludeError = "only the submission's own files may be included";
constexpr std::string_view kPoisonError = "poisoned identifier";
constexpr std::string_view kAssemblyWords = "asm __asm __asm__";

size_t trigraph_at(std::string_view text, size_t at) {
  const bool starts = at + 2 < text.size() && text[at] == '?' && text[at + 1] == '?';
  return starts ? kTrigraphEnds.find(text[at + 2]) : std::string_view::npos;
}

// The lines that a splice takes away follow the joined one, empty.
std::string join_lines(std::string_view text) {
  std::string joined;
  size_t owed = 0;
  for (size_t at = 0; at < text.size(); at++) {
    if (const size_t trigraph = trigraph_at(text, at); trigraph != std::string_view::npos) {
      joined += kTrigraphMeanings[trigraph];
      at += 2;
    } else if (text[at] != '\n') {
      joined += text[at];
    } else if (const size_t last = joined.find_last_not_of(" \t\f\v");
               last != std::string::npos && joined[last] == '\\') {
      joined.resize(last);
      owed++;
    } else {
      joined.append(1 + std::exchange(owed, 0), '\n');
    }
  }
  if (owed > 0) joined.resize(joined.find_last_not_of(" \t\f\v\\") + 1);
  return joined.append(owed, '\n');
}

// What lies between two tokens, without its words. A comment over several lines does not end a
// directive, so within a line it stays a comment.
std::string blanked(std::string_view gap, bool within_line) {
  std::string blanks(gap);
  std::ranges::replace_if(
      blanks, [](char c) { return c != '\n'; }, ' ');
  return within_line && contains(gap, "\n") ? " /*" + blanks + "*/" : blanks;
}

// The name after a line's first # or %:, whatever a compiler might take for space round them.
std::string_view any_directive(Tokens line) {
  bool after_hash = false;
  for (size_t i = 0; i < line.size(); i++) {
    const std::string_view text = line[i].text;
    if (after_hash && (is_identifier(text) || integer_literal(text)) && line[i - 1].text != "\\")
      return text;
    if (after_hash && text.ends_with("include")) return "include";
    after_hash |= text == "#" || (text == ":" && i > 0 && line[i - 1].text == "%");
  }
  return "";
}

std::string without_foreign_files(const std::string& text) {
  std::string result;
  size_t copied = 0;
  const std::vector<Token> tokens = tokenize(text);
  for (const Tokens line : split_lines(tokens)) {
    const std::string_view name = any_directive(line);
    const bool includes = name.starts_with("include") || name == "import" || name == "embed" ||
                          name == "__include_macros";
    // #line would send errors to the wrong lines.
    if (!includes && name != "line" && !integer_literal(name)) continue;
    const size_t begin = line.front().offset;
    result.append(text, copied, begin - copied);
    if (includes) result += formatted("#error \"{}\"", kIncludeError);
    copied = line.back().end();
    result.append(std::count(&text[begin], &text[copied], '\n'), '\n');
  }
  return result.append(text, copied);
}

std::set<std::string> words_in(std::string_view text, const std::vector<std::string>& patterns) {
  std::set<std::string> found;
  for (const Token& token : tokenize(text)) {
    for (const std::string_view pattern : patterns) {
      if (pattern.ends_with('*') ? token.text.starts_with(pattern.substr(0, pattern.size() - 1))
                                 : token.text == pattern) {
        found.emplace(token.text);
      }
    }
  }
  return found;
}

}  // namespace

std::string normalize(std::string_view text) {
  const std::string joined = join_lines(text);
  std::string result;
  size_t copied = 0;
  for (const Token& token : tokenize(joined)) {
    result +=
        blanked(std::string_view(joined).substr(copied, token.offset - copied), !token.starts_line);
    result += token.text;
    copied = token.end();
    // With the comment after it blanked, it would splice.
    if (token.text == "\\" && copied < joined.size() && std::isalnum(uint8_t(joined[copied])) == 0)
      result += "/**/";
  }
  result += blanked(std::string_view(joined).substr(copied), false);
  for (size_t at = 0; at < result.size(); at++) {
    if (trigraph_at(result, at) != std::string_view::npos) result.insert(at + 1, " ");
  }
  return result;
}

Source screen(const Source& source, const std::vector<std::string>& forbidden) {
  const std::string text = without_foreign_files(normalize(source.text()));
  std::set<std::string> words = words_in(text, forbidden);
  for (const std::string& word : forbidden) {
    if (!word.ends_with('*')) words.insert(word);
  }
  Source screened{.files = source.files};
  screened.lines.push_back({formatted("#pragma GCC poison {} {}", kAssemblyWords,
                                      join({words.begin(), words.end()}, " ")),
                            0, 0});
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t i = 0; i < source.lines.size(); i++)
    screened.lines.push_back({lines.at(i), source.lines[i].file, source.lines[i].number});
  return screened;
}

bool is_screened_word(std::string_view word, const std::vector<std::string>& forbidden) {
  return !words_in(word, forbidden).empty() || !words_in(word, split(kAssemblyWords, ' ')).empty();
}

KernelFault explain_screening(const KernelFault& fault, const std::vector<std::string>& forbidden) {
  const std::vector<std::string> lines = split(fault.what(), '\n');
  for (size_t i = 0; i < lines.size() && fault.status() == Status::build_error; i++) {
    if (lines[i].starts_with("  ")) continue;  // the student's own code
    const std::string place = lines[i].substr(0, lines[i].find(": error"));
    if (contains(lines[i], kIncludeError)) {
      return {Cause::refused, formatted(R"({}: {}, as #include "name"; remove this #include)",
                                        place, kIncludeError)};
    }
    if (!contains(lines[i], kPoisonError)) continue;
    const std::string code = i + 1 < lines.size() ? lines[i + 1] : "";
    const std::set<std::string> words = words_in(code, forbidden);
    const bool is_assembly =
        forbidden.empty() || !words_in(code, split(kAssemblyWords, ' ')).empty();
    const std::string cause =
        !words.empty() ? "the rubric forbids " + quote(*words.begin())
        : is_assembly  ? "inline assembly is not allowed, and nothing may be named asm"
                       : "a macro expands to inline assembly, or to a word that the rubric forbids";
    return {Cause::refused, formatted("{}: {}\n{}", place, cause, code)};
  }
  return fault;
}

}  // namespace sgemm::grader
