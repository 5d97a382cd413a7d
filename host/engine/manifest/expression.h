#pragma once

#include <map>

#include "engine/manifest/syntax.h"

namespace sgemm {

using Variables = std::map<std::string, int64_t, std::less<>>;

// "ROWS=8 TILE=32"
std::string format_variables(const Variables& variables);

// C's integer arithmetic, comparisons and logic on 64 bits, with min, max, ceil_div, round_up and
// gcd. Mistakes, overflow and division by zero are InputErrors that point at the place.
class Expression {
 public:
  explicit Expression(std::string_view text) : syntax_(text, Dialect::c) {}

  int64_t evaluate(const Variables& variables) const { return evaluate(syntax_.root(), variables); }
  std::optional<int64_t> try_evaluate(const Variables& variables) const;
  // As a constraint: whether it has a value, and that is not 0.
  bool holds(const Variables& variables) const { return try_evaluate(variables).value_or(0) != 0; }
  bool names_only(const Variables& variables) const;
  // Fails as evaluate() would for a name that is not among the variables.
  void require_names(const Variables& variables) const;

 private:
  using Node = Syntax::Node;

  int64_t evaluate(const Node& node, const Variables& variables) const;
  int64_t look_up(const Node& node, const Variables& variables) const;
  int64_t apply(const Node& node, int64_t left, int64_t right) const;

  Syntax syntax_;
};

inline int64_t evaluate(std::string_view text, const Variables& variables) {
  return Expression(text).evaluate(variables);
}
// Nothing if it is no expression, or has no value.
std::optional<int64_t> try_evaluate(std::string_view text, const Variables& variables);

// Splits "ceil_div(M, 8), N" at the commas outside brackets.
std::vector<std::string> split_expressions(std::string_view list);

}  // namespace sgemm
