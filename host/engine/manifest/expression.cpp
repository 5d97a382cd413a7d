#include "engine/manifest/expression.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/manifest/tokens.h"

namespace sgemm {

std::string format_variables(const Variables& variables) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : variables) settings.push_back(formatted("{}={}", name, value));
  return join(settings, " ");
}

// Precedence climbing. Each method returns the index of the node that it added last.
class ExpressionParser {
 public:
  explicit ExpressionParser(Expression& expression)
      : expression_(expression), tokens_(tokenize(expression.text_)) {}

  void parse() {
    constexpr size_t kMostTokens = 500;  // bounds the recursion
    if (tokens_.size() > kMostTokens) fail(formatted("more than {} tokens", kMostTokens));
    conditional();
    if (next_ < tokens_.size()) fail("expected an operator");
  }

 private:
  static int precedence(std::string_view symbol) {
    static const std::map<std::string_view, int> levels = {
        {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
        {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
        {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    const auto found = levels.find(symbol);
    return found == levels.end() ? 0 : found->second;
  }

  std::string_view peek() const { return next_ < tokens_.size() ? tokens_[next_].text : ""; }

  [[noreturn]] void fail(const std::string& cause) const {
    expression_.fail(next_ < tokens_.size() ? tokens_[next_].offset : expression_.text_.size(),
                     cause);
  }

  void expect(std::string_view symbol) {
    if (peek() != symbol) fail(formatted("expected '{}'", symbol));
    next_++;
  }

  size_t add(const Token& token, std::vector<size_t> operands) {
    expression_.nodes_.push_back({std::string(token.text), token.offset, 0, std::move(operands)});
    return expression_.nodes_.size() - 1;
  }

  size_t conditional() {
    const size_t condition = binary(1);
    if (peek() != "?") return condition;
    const Token token = tokens_[next_++];
    const size_t if_true = conditional();
    expect(":");
    return add(token, {condition, if_true, conditional()});
  }

  size_t binary(int lowest) {
    size_t left = operand();
    while (precedence(peek()) >= lowest) {
      const Token token = tokens_[next_++];
      left = add(token, {left, binary(precedence(token.text) + 1)});
    }
    return left;
  }

  size_t operand() {
    const std::string_view text = peek();
    if (text == "(") {
      next_++;
      const size_t inner = conditional();
      expect(")");
      return inner;
    }
    if (text == "-" || text == "+" || text == "!" || text == "~") {
      const Token token = tokens_[next_++];
      return add(token, {operand()});
    }
    if (is_identifier(text)) return name();
    const auto number = integer_literal(text);
    if (!number) fail("expected a whole number, a name or '('");
    expression_.nodes_.push_back({"", tokens_[next_++].offset, *number, {}});
    return expression_.nodes_.size() - 1;
  }

  size_t name() {
    const Token token = tokens_[next_++];
    if (peek() != "(") return add(token, {});
    if (token.text != "min" && token.text != "max" && token.text != "ceil_div" &&
        token.text != "gcd") {
      expression_.fail(token.offset, "unknown function; there are min, max, ceil_div and gcd");
    }
    next_++;
    const size_t left = conditional();
    expect(",");
    const size_t right = conditional();
    expect(")");
    return add(token, {left, right});
  }

  Expression& expression_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

Expression::Expression(std::string_view text) : text_(text) { ExpressionParser(*this).parse(); }

int64_t Expression::evaluate(const Variables& variables) const {
  return evaluate(nodes_.back(), variables);
}

bool Expression::holds(const Variables& variables) const {
  try {
    return evaluate(variables) != 0;
  } catch (const InputError&) {
    return false;
  }
}

int64_t Expression::evaluate(const Node& node, const Variables& variables) const {
  const std::string& symbol = node.symbol;
  const auto operand = [&](size_t i) { return evaluate(nodes_[node.operands[i]], variables); };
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
  return std::all_of(nodes_.begin(), nodes_.end(), [&](const Node& node) {
    return node.symbol.empty() || !node.operands.empty() || variables.contains(node.symbol);
  });
}

void Expression::require_names(const Variables& variables) const {
  for (const Node& node : nodes_) {
    if (!node.symbol.empty() && node.operands.empty()) look_up(node, variables);
  }
}

int64_t Expression::look_up(const Node& node, const Variables& variables) const {
  if (const auto found = variables.find(node.symbol); found != variables.end())
    return found->second;
  std::vector<std::string> known;
  for (const auto& variable : variables) known.push_back(variable.first);
  fail(node.position, formatted("unknown name '{}'; there are {}", node.symbol, join(known, ", ")));
}

int64_t Expression::apply(const Node& node, int64_t left, int64_t right) const {
  const std::string& symbol = node.symbol;
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) fail(node.position, cause);
  };
  int64_t result = 0;
  if (symbol == "+" || symbol == "-" || symbol == "*") {
    require(!(symbol == "+"   ? __builtin_add_overflow(left, right, &result)
              : symbol == "-" ? __builtin_sub_overflow(left, right, &result)
                              : __builtin_mul_overflow(left, right, &result)),
            "overflow");
    return result;
  }
  if (symbol == "/" || symbol == "%" || symbol == "ceil_div") {
    if (right == 0) fail(node.position, "division by zero");
    require(left != std::numeric_limits<int64_t>::min() || right != -1, "overflow");
    if (symbol == "%") return left % right;
    const bool round_up = symbol != "/" && left % right != 0 && (left < 0) == (right < 0);
    return left / right + int64_t{round_up};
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

void Expression::fail(size_t position, const std::string& cause) const {
  throw InputError(formatted("{}\n  {}\n  {}^", cause, text_, std::string(position, ' ')));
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
