#include "exchange/python.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/manifest/expression.h"

namespace sgemm {
namespace {

// Python's / does not round, so a value is a fraction of two integer expressions.
struct Fraction {
  std::string top;
  std::string bottom = "1";
};

std::string infix(const std::string& left, std::string_view symbol, const std::string& right) {
  constexpr size_t kLongest = 10'000;  // some operators double their operands
  if (left.size() + right.size() > kLongest) throw InputError("the expression is too long");
  if (right == "1" && (symbol == "*" || symbol == "/")) return left;
  if (left == "1" && symbol == "*") return right;
  return formatted("({} {} {})", left, symbol, right);
}

std::string whole(const Fraction& value) { return infix(value.top, "/", value.bottom); }

Fraction combine(const Fraction& a, std::string_view symbol, const Fraction& b) {
  const std::string common = infix(a.bottom, "*", b.bottom);
  if (symbol == "*") return {infix(a.top, "*", b.top), common};
  if (symbol == "&&" || symbol == "||") return {infix(a.top, symbol, b.top)};
  const std::string left = infix(a.top, "*", b.bottom);
  const std::string right = infix(b.top, "*", a.bottom);
  if (symbol == "/") return {left, right};
  if (symbol == "//") return {infix(left, "/", right)};
  if (symbol == "min" || symbol == "max")
    return {formatted("{}({}, {})", symbol, left, right), common};
  const bool keeps_scale = symbol == "+" || symbol == "-" || symbol == "%";
  return {infix(left, symbol, right), keeps_scale ? common : "1"};
}

Fraction choose(const std::string& condition, const Fraction& if_true, const Fraction& if_false) {
  const auto either = [&](const std::string& a, const std::string& b) {
    return a == b ? a : formatted("({} ? {} : {})", condition, a, b);
  };
  return {either(if_true.top, if_false.top), either(if_true.bottom, if_false.bottom)};
}

// Gives the tree of an expression Python's meaning.
class Translator {
  using Node = Syntax::Node;

 public:
  explicit Translator(const Syntax& syntax) : syntax_(syntax) {}

  Fraction value_of(const Node& node) const {
    const std::string& symbol = node.symbol;
    const size_t count = node.operands.size();
    const auto value = [&](size_t i) { return value_of(operand(node, i)); };
    if (symbol.empty()) return {std::to_string(node.number), "1" + std::string(node.decimals, '0')};
    if (symbol == "True" || symbol == "False") return {symbol == "True" ? "1" : "0"};
    if (count == 0 && is_identifier(symbol)) return {symbol};
    if (count == 1 && symbol == "(") return value(0);
    if (count == 1 && symbol == "int") return {whole(value(0))};
    if (count == 1 && symbol == "not") return {"!" + value(0).top};
    if (count == 1 && symbol == "-") return combine({"0"}, "-", value(0));
    if (is_list(node) || symbol == "int") syntax_.fail(node.position, "expected one number");
    Fraction result = value(0);
    if (symbol == "?") return choose(result.top, value(1), value(2));
    if (symbol == "**") return power(node, result, whole(value(1)));
    if (symbol == "in" || symbol == "not") {
      Fraction any{"0"};
      for (const int64_t item : list_of(operand(node, 1)))
        any = combine(any, "||", combine(result, "==", {std::to_string(item)}));
      return {(symbol == "not" ? "!" : "") + any.top};
    }
    for (size_t i = 1; i < count; i++)
      result = combine(result, symbol == "and" ? "&&" : symbol == "or" ? "||" : symbol, value(i));
    return result;
  }

  std::vector<int64_t> list_of(const Node& node) const {
    const bool joins = node.symbol == "+" || node.symbol == "list";
    if (!joins && !is_list(node))
      syntax_.fail(node.position, "expected a list such as [16, 32], or a range");
    if (node.symbol == "for") return comprehension(node);
    std::vector<int64_t> values;
    for (const size_t item : node.operands) {
      const Node& part = syntax_.nodes[item];
      for (const int64_t value : joins ? list_of(part) : std::vector{integer(part)})
        values.push_back(value);
    }
    return node.symbol == "range" ? range(node, values) : values;
  }

 private:
  static bool is_list(const Node& node) {
    return std::ranges::count(std::array{"(", "[", "{", "for", "list", "range"}, node.symbol) > 0;
  }

  const Node& operand(const Node& node, size_t i) const { return syntax_.nodes[node.operands[i]]; }

  Fraction power(const Node& node, const Fraction& base, const std::string& exponent) const {
    constexpr int64_t kHighest = 62;
    if (whole(base) == "2") return {infix("1", "<<", exponent)};
    const int64_t times = parse_integer(exponent).value_or(-1);
    if (times < 0 || times > kHighest)
      syntax_.fail(node.position, "a power needs the base 2, or a whole number for its exponent");
    Fraction value{"1"};
    for (int64_t i = 0; i < times; i++) value = combine(value, "*", base);
    return value;
  }

  int64_t integer(const Node& node, const Variables& variables = {}) const {
    const Fraction value = value_of(node);
    if (evaluate(infix(value.top, "%", value.bottom), variables) != 0)
      syntax_.fail(node.position, "only whole numbers can be tuned");
    return evaluate(whole(value), variables);
  }

  std::vector<int64_t> range(const Node& node, std::vector<int64_t> bounds) const {
    constexpr size_t kMostValues = 100'000;
    if (bounds.empty() || bounds.size() > 3)
      syntax_.fail(node.position, "a range takes 1 to 3 numbers");
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    bounds.resize(3, 1);
    std::vector<int64_t> values;
    for (int64_t value = bounds[0]; bounds[2] < 0 ? value > bounds[1] : value < bounds[1];) {
      values.push_back(value);
      if (values.size() > kMostValues)
        syntax_.fail(node.position, "a range may have at most 100,000 values");
      if (__builtin_add_overflow(value, bounds[2], &value)) break;
    }
    return values;
  }

  std::vector<int64_t> comprehension(const Node& node) const {
    const Expression condition(node.operands.size() > 3 ? value_of(operand(node, 3)).top : "1");
    std::vector<int64_t> values;
    for (const int64_t input : list_of(operand(node, 2))) {
      const Variables variables = {{operand(node, 1).symbol, input}};
      if (condition.evaluate(variables) != 0)
        values.push_back(integer(operand(node, 0), variables));
    }
    return values;
  }

  const Syntax& syntax_;
};

}  // namespace

std::string translate_python(std::string_view expression) {
  const Syntax syntax(expression, Dialect::python);
  const std::string text = whole(Translator(syntax).value_of(syntax.root()));
  const Expression syntax_checked(text);
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

std::vector<int64_t> evaluate_python_list(std::string_view text) {
  const Syntax syntax(text, Dialect::python);
  return Translator(syntax).list_of(syntax.root());
}

}  // namespace sgemm
