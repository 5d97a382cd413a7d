#include "target/proposal.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

using Names = std::set<std::string, std::less<>>;

std::string_view value_text(std::string_view source, const Definition& definition) {
  return source.substr(definition.begin, definition.end - definition.begin);
}

void add_names(Tokens tokens, Names& names) {
  for (const Token& token : tokens) {
    if (is_identifier(token.text)) names.emplace(token.text);
  }
}

// The names, and all those that their definitions are made of.
Names with_dependencies(Names names, std::string_view source, const Constants& constants) {
  for (size_t known = 0; known != names.size();) {
    known = names.size();
    for (const Definition& definition : constants.definitions) {
      if (definition.active && names.contains(definition.name))
        add_names(tokenize(value_text(source, definition)), names);
    }
  }
  return names;
}

// With no entry given, it leaves all.
std::vector<Token> without_other_kernels(Tokens code, std::string_view entry) {
  std::vector<Token> kept;
  size_t start = 0;  // of the declaration, at the outermost level
  for (size_t i = 0; i < code.size(); i++) {
    if (code[i].text != "{" && code[i].text != ";" && i + 1 < code.size()) continue;
    Names heading;
    add_names(code.subspan(start, i - start), heading);
    i += bracketed(code.subspan(i)).size() - 1;
    const bool is_kernel = heading.contains("__kernel") || heading.contains("kernel");
    if (!is_kernel || entry.empty() || heading.contains(entry))
      kept.insert(kept.end(), &code[start], &code[i] + 1);
    start = i + 1;
  }
  return kept;
}

struct Uses {
  Names anywhere;
  Names in_conditions;
  Names in_local_arrays;
};

Uses find_uses(std::string_view source, const Manifest& manifest) {
  Uses uses;
  const std::vector<Token> tokens = tokenize(source);
  for (const Tokens line : split_lines(tokens)) {
    const std::string_view directive = directive_of(line);
    if (directive == "if" || directive == "elif") add_names(line, uses.in_conditions);
    if (directive == "pragma") add_names(line, uses.anywhere);
  }
  const std::vector<Token> code = without_other_kernels(active_code(source), manifest.entry);
  bool in_local = false;
  for (size_t i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    in_local = is_local_qualifier(code[i]) || (in_local && text != ";" && text != "{");
    if (i + 1 < code.size() && code[i + 1].text == "=") continue;  // its own declaration
    uses.anywhere.emplace(text);
    if (in_local) uses.in_local_arrays.emplace(text);
  }
  for (const auto* list : {&manifest.arguments, &manifest.local, &manifest.global}) {
    for (const std::string& expression : *list) add_names(tokenize(expression), uses.anywhere);
  }
  uses.anywhere.insert(uses.in_conditions.begin(), uses.in_conditions.end());
  const Constants constants = find_constants(source);
  for (Names* names : {&uses.anywhere, &uses.in_conditions, &uses.in_local_arrays})
    *names = with_dependencies(*names, source, constants);
  return uses;
}

// The powers of two, and the value's own doubles and halves, that lie in the range.
std::vector<int64_t> doublings(int64_t value, int64_t least, int64_t most) {
  int64_t odd = value;
  while (odd % 2 == 0) odd /= 2;
  std::set<int64_t> values = {value};
  for (const int64_t start : {int64_t{1}, odd}) {
    for (int64_t size = start; size <= most; size *= 2) {
      if (size >= least) values.insert(size);
    }
  }
  return {values.begin(), values.end()};
}

std::vector<int64_t> values_round(const std::string& name, int64_t value, const Uses& uses) {
  constexpr int64_t kLargestTile = 1024;  // a larger number is the size of a problem
  if (!uses.anywhere.contains(name) || value > kLargestTile) return {};
  if (value <= 8 && contains(lowercase(name), "pad")) return {0, 1, 2, 4, value};
  if (value <= 1 && uses.in_conditions.contains(name)) return {0, 1};
  if (value == 0) return {};
  if (value == 1) return {1, 2, 4, 8};
  const int64_t twice = std::min(2 * value, kLargestTile);
  if (uses.in_local_arrays.contains(name) && value >= 8)
    return doublings(value, std::min<int64_t>(8, value / 2), std::max<int64_t>(128, twice));
  return doublings(value, 1, std::max<int64_t>(value >= 8 ? 64 : 16, twice));
}

// The product or quotient that ends the tokens: names, numbers and brackets, joined by * / and %.
Tokens trailing_product(Tokens tokens) {
  size_t start = tokens.size();
  for (;;) {
    int depth = 0;
    do {
      if (start == 0) return {};
      start--;
      depth += int{tokens[start].text == ")"} - int{tokens[start].text == "("};
    } while (depth > 0);
    const std::string_view before = start > 0 ? tokens[start - 1].text : "";
    if (before != "*" && before != "/" && before != "%") return tokens.subspan(start);
    start--;
  }
}

}  // namespace

Variables literal_constants(std::string_view source) {
  const Constants constants = find_constants(source);
  Variables literals = constants.values;
  for (const Definition& definition : constants.definitions) {
    const auto known = literals.find(definition.name);
    if (!definition.active || known == literals.end()) continue;
    const auto number = lone_number(value_text(source, definition));
    if (!number || integer_literal(number->text) != known->second) literals.erase(known);
  }
  return literals;
}

ParameterValues propose_parameters(std::string_view source, const Manifest& manifest) {
  const Uses uses = find_uses(source, manifest);
  ParameterValues parameters;
  for (const auto& [name, value] : literal_constants(source)) {
    std::vector<int64_t> values = values_round(name, value, uses);
    const bool is_size = name == "M" || name == "N" || name == "K";
    if (!values.empty() && !is_size) parameters[name] = std::move(values);
  }
  return parameters;
}

std::vector<std::string> implied_constraints(std::string_view source) {
  const Constants constants = find_constants(source);
  std::vector<std::vector<Token>> pieces = {active_code(source)};
  for (const Definition& definition : constants.definitions) {
    if (definition.active) pieces.push_back(tokenize(value_text(source, definition)));
  }
  std::set<std::string> constraints;
  for (const Tokens piece : pieces) {
    for (size_t i = 1; i + 1 < piece.size(); i++) {
      if (piece[i].text != "/") continue;
      const std::string constraint =
          formatted("{} % {} == 0", spell(trailing_product(piece.first(i))),
                    spell(bracketed(piece.subspan(i + 1))));
      // A sum there is a division that rounds up, and so expects a remainder.
      if (constraint.find_first_of("+-") != std::string::npos) continue;
      if (try_evaluate(constraint, constants.values).value_or(0) != 0)
        constraints.insert(constraint);
    }
  }
  return {constraints.begin(), constraints.end()};
}

}  // namespace sgemm
