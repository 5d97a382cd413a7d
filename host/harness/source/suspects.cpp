#include "harness/source/suspects.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

using Assignment = Outline::Assignment;

// As K is in i * K and in (K / 4) * i, or as the step of a +=.
bool is_factor(Tokens expression, size_t at) {
  size_t before = at - 1;
  while (text_at(expression, before) == "(") before--;
  size_t after = at + 1;
  if (text_at(expression, after) == "/" || text_at(expression, after) == ">>") after += 2;
  while (text_at(expression, after) == ")") after++;
  const std::string_view left = text_at(expression, before);
  return left == "*" || (text_at(expression, after) == "*" && left != "/" && left != "%");
}

// The size in an assignment such as `lda = K` or `quads = K / 4`.
const Token* size_renamed(const Assignment& assignment, std::string_view size) {
  const Tokens value = assignment.value;
  const size_t at = text_at(value, 0) == "(" ? 1 : 0;
  const std::string_view next = text_at(value, at + 1);
  const bool is_alone = next.empty() || next == ")" || next == "/" || next == ">>";
  return text_at(value, at) == size && is_alone ? &value[at] : nullptr;
}

// Past the subscripts and the component that follow a name.
size_t after_element(Tokens code, size_t name) {
  size_t at = name + 1;
  while (text_at(code, at) == "[") at += bracketed(code.subspan(at)).size();
  return text_at(code, at) == "." ? at + 2 : at;
}

// What is added to the variable at `name`, by += or as in s = fma(a, b, s); empty if nothing is.
Tokens addend(Tokens code, size_t name) {
  if (!is_identifier(code[name].text) || text_at(code, name - 1) == ".") return {};
  const size_t at = after_element(code, name);
  if (text_at(code, at) == "+" && text_at(code, at + 1) == "=")
    return leading_expression(code.subspan(at + 2));
  if (text_at(code, at) != "=") return {};
  const Tokens value = leading_expression(code.subspan(at + 1));
  return holds_token(value, code[name].text) ? value : Tokens{};
}

// Whether the name at `at` is being declared, and not as a pointer.
bool is_declared(Tokens code, size_t at) {
  size_t first = at;
  int depth = 0;
  for (; first > 0 && code[first - 1].text != ";" && code[first - 1].text != "{"; first--)
    depth += int{code[first - 1].text == "("} - int{code[first - 1].text == ")"};
  const std::string_view before = text_at(code, at - 1);
  return depth == 0 && first < at && before != "else" && (before == "," || is_identifier(before));
}

bool counts_groups(const Outline& body, Tokens expression) {
  return body.depends_on(expression, "get_group_id") ||
         body.depends_on(expression, "get_global_id");
}

}  // namespace

// Defines go before the text, so lines are counted from its end.
std::string place_of(const Token* token, std::string_view text, const Source& source) {
  if (token == nullptr) return "";
  const int64_t from_end = std::ranges::count(text.substr(token->offset), '\n');
  const SourceLine* line = source.line(std::ssize(source.lines) + 1 - from_end);
  return line == nullptr ? "" : formatted("{}:{}", source.files[line->file], line->number);
}

const Token* stride_in(const Outline& body, std::string_view matrix, std::string_view size) {
  std::vector<Tokens> expressions = body.accesses(matrix);
  std::map<std::string_view, const Token*> renamed;
  for (const Assignment* assignment : body.behind(expressions)) {
    const Token* token = size_renamed(*assignment, size);
    if (token != nullptr && assignment->adds) return token;
    if (token != nullptr) renamed[assignment->name->text] = token;
    expressions.push_back(assignment->value);
  }
  for (const Tokens expression : expressions) {
    for (size_t i = 0; i < expression.size(); i++) {
      if (expression[i].text == size && is_factor(expression, i)) return &expression[i];
      // A name that is right for another matrix is wrong where it is used.
      const auto other_name = renamed.find(expression[i].text);
      if (other_name == renamed.end() || !is_factor(expression, i)) continue;
      const bool is_shared = std::ranges::count(body.code(), other_name->first, &Token::text) > 2;
      return is_shared ? &expression[i] : other_name->second;
    }
  }
  return nullptr;
}

const Token* own_offset(const Outline& body, std::string_view matrix,
                        const std::vector<std::string_view>& others) {
  const std::vector<Tokens> accesses = body.accesses(matrix);
  std::vector<const Assignment*> own = body.behind(accesses);
  for (const std::string_view other : others) {
    for (const Assignment* shared : body.behind(body.accesses(other))) std::erase(own, shared);
  }
  for (const Assignment* assignment : own) {
    if (counts_groups(body, assignment->value)) return assignment->name;
  }
  return accesses.size() == 1 ? accesses[0].data() : nullptr;
}

const Token* loop_bound(const Outline& body, std::string_view size) {
  const Tokens code = body.code();
  std::vector<Tokens> conditions;
  for (size_t i = 0; i + 2 < code.size(); i++) {
    if (code[i].text != "for" && code[i].text != "while") continue;
    size_t first = i + 2;
    while (code[i].text == "for" && first < code.size() && code[first - 1].text != ";") first++;
    const Tokens condition = leading_expression(code.subspan(first));
    if (body.depends_on(condition, size)) conditions.push_back(condition);
  }
  if (conditions.size() != 1) return nullptr;
  const Tokens condition = conditions[0];
  // In `t < tiles`, the count is the suspect.
  if (condition.size() != 3 || holds_token(condition, size)) return condition.data();
  for (const Assignment& assignment : body.assignments()) {
    if (assignment.name->text == condition[2].text) return assignment.name;
  }
  return nullptr;
}

const Token* first_read(const Outline& body, std::string_view matrix) {
  const Tokens code = body.code();
  for (size_t i = 0; i < code.size(); i++) {
    if (code[i].text == matrix && text_at(code, i + 1) == "[" &&
        text_at(code, after_element(code, i)) != "=" && text_at(code, i - 1) != "&")
      return &code[i];
  }
  return nullptr;
}

const Token* first_sum(const Outline& body) {
  const Tokens code = body.code();
  for (size_t i = 0; i < code.size(); i++) {
    const Tokens added = addend(code, i);
    // An index grows too, but not by what it loads.
    const bool loads = body.depends_on(added, "[") || body.depends_on(added, "vload4");
    if (loads) return &*std::ranges::find(code, code[i].text, &Token::text);
  }
  return nullptr;
}

const Token* unset_sum(const Outline& body) {
  const Tokens code = body.code();
  std::map<std::string_view, std::vector<size_t>> uses;
  for (size_t i = 0; i < code.size(); i++) {
    std::vector<size_t>& earlier = uses[code[i].text];
    if (earlier.size() == 1 && !addend(code, i).empty() && is_declared(code, earlier[0]) &&
        !holds_token(body.macros(), code[i].text)) {
      const std::string_view next = text_at(code, after_element(code, earlier[0]));
      if (next == ";" || next == ",") return &code[earlier[0]];
    }
    earlier.push_back(i);
  }
  return nullptr;
}

const Token* return_before_barrier(const Outline& body) {
  const Tokens code = body.code();
  const Token* found = nullptr;
  Tokens condition;
  for (size_t i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    if (text == "if") condition = bracketed(code.subspan(i + 1));
    if (text == "return" && found == nullptr &&
        (body.depends_on(condition, "get_global_id") || body.depends_on(condition, "get_local_id")))
      found = &code[i];
    if (found != nullptr && (text == "barrier" || text == "work_group_barrier")) return found;
  }
  return nullptr;
}

}  // namespace sgemm
