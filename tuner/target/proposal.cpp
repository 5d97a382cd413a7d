#include "target/proposal.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "harness/source/reach.h"
#include "target/liveness.h"

namespace sgemm {
namespace {

// The names, and all those that their definitions are made of.
Identifiers with_dependencies(Identifiers names, std::string_view source,
                              const Constants& constants) {
  for (size_t known = 0; known != names.size();) {
    known = names.size();
    for (const Definition& definition : constants.definitions) {
      if (definition.active && names.contains(definition.name))
        add_identifiers(tokenize(value_text(source, definition)), names);
    }
  }
  return names;
}

struct Uses {
  Identifiers anywhere;
  Identifiers in_conditions;
  Identifiers in_pragmas;
  Identifiers in_local_arrays;
};

Uses find_uses(std::string_view source, const Manifest& manifest) {
  Uses uses;
  const std::vector<Token> tokens = tokenize(source);
  for (const Tokens line : split_lines(tokens)) {
    const std::string_view directive = directive_of(line);
    if (directive == "if" || directive == "elif") add_identifiers(line, uses.in_conditions);
    if (directive == "pragma") add_identifiers(line, uses.in_pragmas);
  }
  const std::vector<Token> active = active_code(source);
  std::vector<Token> code;
  for (const Declaration& each : reach_of(manifest.entry, source, active).declarations)
    code.insert(code.end(), each.tokens.begin(), each.tokens.end());
  bool in_local = false;
  for (size_t i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    in_local = is_local_qualifier(code[i]) || (in_local && text != ";" && text != "{");
    if (i + 1 < code.size() && code[i + 1].text == "=") continue;  // its own declaration
    uses.anywhere.emplace(text);
    if (in_local) uses.in_local_arrays.emplace(text);
  }
  for (const std::string& expression : launch_expressions(manifest))
    add_identifiers(tokenize(expression), uses.anywhere);
  uses.anywhere.insert(uses.in_conditions.begin(), uses.in_conditions.end());
  uses.anywhere.insert(uses.in_pragmas.begin(), uses.in_pragmas.end());
  const Constants constants = find_constants(source);
  for (Identifiers* names :
       {&uses.anywhere, &uses.in_conditions, &uses.in_pragmas, &uses.in_local_arrays})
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
  ParameterValues switches;  // whose directives may be in a dead branch, or make one
  for (const auto& [name, value] : literal_constants(source)) {
    std::vector<int64_t> values = values_round(name, value, uses);
    const bool is_size = name == "M" || name == "N" || name == "K";
    const bool is_switch = uses.in_conditions.contains(name) || uses.in_pragmas.contains(name);
    if (!values.empty() && !is_size) (is_switch ? switches : parameters)[name] = std::move(values);
  }
  if (!switches.empty()) parameters.merge(without_dead_values(switches, source, manifest));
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
