#include "harness/source/outline.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

// The access whose pointer is token `at`. `call` is the latest vload or vstore, with its arguments.
Tokens access_at(Tokens code, size_t at, Tokens call) {
  size_t next = at + 1;
  while (text_at(code, next) == ")") next++;
  if (text_at(code, next) == "[")
    return code.subspan(at, next - at + bracketed(code.subspan(next)).size());
  if (!call.empty() && &code[at] <= &call.back()) return call;
  return leading_expression(code.subspan(at));
}

void add_accesses(Tokens code, std::string_view pointer, std::vector<Tokens>& found) {
  Tokens call;
  for (size_t i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    if ((text.starts_with("vload") || text.starts_with("vstore")) && text_at(code, i + 1) == "(")
      call = code.subspan(i, 1 + bracketed(code.subspan(i + 1)).size());
    if (text == pointer && text_at(code, i - 1) != "." && text_at(code, i + 1) != "(")
      found.push_back(access_at(code, i, call));
  }
}

}  // namespace

bool holds_token(Tokens tokens, std::string_view text) {
  return std::ranges::find(tokens, text, &Token::text) != tokens.end();
}

Tokens leading_expression(Tokens tokens) {
  size_t end = 0;
  while (end < tokens.size()) {
    const std::string_view text = tokens[end].text;
    if (text == ";" || text == "," || text == ")" || text == "]" || text == "}" || text == "#")
      break;
    end += bracketed(tokens.subspan(end)).size();
  }
  return tokens.first(end);
}

Outline::Outline(std::string_view source, std::string_view entry) {
  constexpr size_t kMostTokens = 10000;  // some of the searches are quadratic
  const std::vector<Token> active = active_code(source);
  const Tokens body = function_body(active, entry);
  if (body.empty() || body.size() > kMostTokens) return;
  const std::vector<Token> all = tokenize(source);
  for (const Tokens line : split_lines(all)) {
    if (directive_of(line) == "define") macros_.insert(macros_.end(), line.begin(), line.end());
  }
  if (macros_.size() > kMostTokens) {
    macros_.clear();
    return;
  }
  code_.assign(body.begin(), body.end());
  for (size_t i = 0; i < code_.size(); i++) {
    const bool adds = text_at(code_, i + 1) == "+";
    const size_t equals = i + (adds ? 2 : 1);
    if (text_at(code_, equals) != "=" || !is_identifier(code_[i].text) ||
        text_at(code_, i - 1) == ".")
      continue;
    by_name_.emplace(code_[i].text, assignments_.size());
    assignments_.push_back({&code_[i], leading_expression(code().subspan(equals + 1)), adds});
  }
}

std::vector<Tokens> Outline::accesses(std::string_view pointer) const {
  std::vector<Tokens> found;
  add_accesses(code_, pointer, found);
  add_accesses(macros_, pointer, found);
  return found;
}

std::vector<const Outline::Assignment*> Outline::behind(
    const std::vector<Tokens>& expressions) const {
  std::set<std::string_view> seen;
  std::set<const Assignment*> found;
  for (std::vector<Tokens> open = expressions; !open.empty();) {
    const Tokens expression = open.back();
    open.pop_back();
    for (const Token& token : expression) {
      if (!seen.insert(token.text).second) continue;
      for (auto [at, end] = by_name_.equal_range(token.text); at != end; ++at) {
        found.insert(&assignments_[at->second]);
        open.push_back(assignments_[at->second].value);
      }
    }
  }
  return {found.begin(), found.end()};
}

bool Outline::depends_on(Tokens expression, std::string_view name) const {
  return holds_token(expression, name) ||
         std::ranges::any_of(behind({expression}), [&](const Assignment* assignment) {
           return holds_token(assignment->value, name);
         });
}

}  // namespace sgemm
