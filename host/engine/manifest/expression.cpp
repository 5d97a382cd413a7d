#include "engine/manifest/expression.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

std::string format_variables(const Variables& variables) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : variables) settings.push_back(formatted("{}={}", name, value));
  return join(settings, " ");
}

std::optional<int64_t> try_evaluate(std::string_view text, const Variables& variables) {
  return result_of([&] { return evaluate(text, variables); });
}

std::optional<int64_t> Expression::try_evaluate(const Variables& variables) const {
  return result_of([&] { return evaluate(variables); });
}

int64_t Expression::evaluate(const Node& node, const Variables& variables) const {
  const std::string& symbol = node.symbol;
  const auto operand = [&](size_t i) {
    return evaluate(syntax_.nodes[node.operands[i]], variables);
  };
  if (symbol.empty()) return node.number;
  if (node.operands.empty()) return look_up(node, variables);
  if (symbol == "?") return operand(operand(0) != 0 ? 1 : 2);
  if (symbol == "&&") return int64_t{operand(0) != 0 && operand(1) != 0};
  if (symbol == "||") return int64_t{operand(0) != 0 || operand(1) != 0};
  if (symbol == "!") return int64_t{operand(0) == 0};
  if (symbol == "~") return ~operand(0);
  const int64_t first = operand(0);
  return node.operands.size() == 1 ? apply(node, 0, first) : apply(node, first, operand(1));
}

bool Expression::names_only(const Variables& variables) const {
  return std::ranges::all_of(syntax_.nodes, [&](const Node& node) {
    return node.symbol.empty() || !node.operands.empty() || variables.contains(node.symbol);
  });
}

void Expression::require_names(const Variables& variables) const {
  for (const Node& node : syntax_.nodes) {
    if (!node.symbol.empty() && node.operands.empty()) look_up(node, variables);
  }
}

int64_t Expression::look_up(const Node& node, const Variables& variables) const {
  if (const auto found = variables.find(node.symbol); found != variables.end())
    return found->second;
  std::vector<std::string> known;
  for (const auto& variable : variables) known.push_back(variable.first);
  syntax_.fail(node.position,
               formatted("unknown name '{}'; there are {}", node.symbol, join(known, ", ")));
}

int64_t Expression::apply(const Node& node, int64_t left, int64_t right) const {
  const std::string& symbol = node.symbol;
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) syntax_.fail(node.position, cause);
  };
  int64_t result = 0;
  if (symbol == "+" || symbol == "-" || symbol == "*") {
    require(!(symbol == "+"   ? __builtin_add_overflow(left, right, &result)
              : symbol == "-" ? __builtin_sub_overflow(left, right, &result)
                              : __builtin_mul_overflow(left, right, &result)),
            "overflow");
    return result;
  }
  if (symbol == "/" || symbol == "%" || symbol == "ceil_div" || symbol == "round_up") {
    if (right == 0) syntax_.fail(node.position, "division by zero");
    require(left != std::numeric_limits<int64_t>::min() || right != -1, "overflow");
    if (symbol == "%") return left % right;
    const bool rounds = symbol != "/" && left % right != 0 && (left < 0) == (right < 0);
    result = left / right + int64_t{rounds};
    require(symbol != "round_up" || !__builtin_mul_overflow(result, right, &result), "overflow");
    return result;
  }
  if (symbol == "<<" || symbol == ">>") {
    require(right >= 0 && right < 63, "a shift must be from 0 to 62");
    // NOLINTBEGIN(clang-analyzer-core.BitwiseShift): require throws
    if (symbol == ">>") return left >> right;
    require(!__builtin_mul_overflow(left, int64_t{1} << right, &result), "overflow");
    // NOLINTEND(clang-analyzer-core.BitwiseShift)
    return result;
  }
  if (symbol == "gcd") {
    require(left >= 0 && right >= 0, "gcd takes no negative number");
    return std::gcd(left, right);
  }
  if (symbol == "min") return std::min(left, right);
  if (symbol == "max") return std::max(left, right);
  if (symbol == "&") return left & right;
  if (symbol == "|") return left | right;
  if (symbol == "^") return left ^ right;
  if (symbol == "!=") return int64_t{left != right};
  // ==, <, <=, > and >= spell out the cases in which they hold.
  return int64_t{contains(symbol, left < right ? "<" : left > right ? ">" : "=")};
}

std::vector<std::string> split_expressions(std::string_view list) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char c : list) {
    depth += int{c == '('} - int{c == ')'};
    if (c == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

}  // namespace sgemm
