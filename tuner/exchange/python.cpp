#include "exchange/python.h"

#include <algorithm>
#include <cctype>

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

// Recursive descent, with a method for each level of Python's precedence.
class PythonParser {
 public:
  explicit PythonParser(std::string_view text) : text_(text) {
    constexpr size_t kLongestText = 20'000;
    if (text.size() > kLongestText) throw InputError("the expression is too long");
  }

  void finish() {
    if (!peek().empty()) fail("expected an operator");
  }

  Fraction conditional() {
    constexpr int kDeepest = 100;
    if (++depth_ > kDeepest) fail("too many brackets");
    Fraction value = either();
    if (accept("if")) {
      const std::string condition = either().top;
      expect("else");
      const Fraction other = conditional();
      const auto choose = [&](const std::string& a, const std::string& b) {
        return a == b ? a : formatted("({} ? {} : {})", condition, a, b);
      };
      value = {choose(value.top, other.top), choose(value.bottom, other.bottom)};
    }
    depth_--;
    return value;
  }

  std::vector<int64_t> lists() {
    std::vector<int64_t> values;
    do {
      for (const int64_t value : list()) values.push_back(value);
    } while (accept("+"));
    return values;
  }

 private:
  std::string_view peek() {
    const auto is_word = [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.';
    };
    at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
    const std::string_view rest = text_.substr(at_);
    for (const std::string_view pair : {"**", "//", "==", "!=", "<=", ">="}) {
      if (rest.starts_with(pair)) return pair;
    }
    const size_t word = std::find_if_not(rest.begin(), rest.end(), is_word) - rest.begin();
    return rest.substr(0, std::max<size_t>(1, word));
  }

  bool accept(std::string_view token) {
    if (peek() != token) return false;
    at_ += token.size();
    return true;
  }

  std::string_view accept_any(std::initializer_list<std::string_view> tokens) {
    for (const std::string_view token : tokens) {
      if (accept(token)) return token;
    }
    return "";
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(formatted("expected '{}'", token));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(formatted("{}\n  {}\n  {}^", cause, text_, std::string(at_, ' ')));
  }

  Fraction either() {
    Fraction value = both();
    while (accept("or")) value = combine(value, "||", both());
    return value;
  }

  Fraction both() {
    Fraction value = negation();
    while (accept("and")) value = combine(value, "&&", negation());
    return value;
  }

  Fraction negation() {
    std::string nots;
    while (accept("not")) nots += '!';
    Fraction value = comparison();
    return nots.empty() ? value : Fraction{nots + value.top};
  }

  // a < b < c means a < b and b < c.
  Fraction comparison() {
    Fraction left = sum();
    if (const bool negated = accept("not"); negated || peek() == "in") {
      expect("in");
      Fraction any{"0"};
      for (const int64_t value : lists())
        any = combine(any, "||", combine(left, "==", {std::to_string(value)}));
      return {(negated ? "!" : "") + any.top};
    }
    std::optional<Fraction> all;
    for (std::string_view symbol;
         !(symbol = accept_any({"==", "!=", "<=", ">=", "<", ">"})).empty();) {
      const Fraction right = sum();
      const Fraction link = combine(left, symbol, right);
      all = all ? combine(*all, "&&", link) : link;
      left = right;
    }
    return all.value_or(left);
  }

  Fraction sum() {
    Fraction value = product();
    for (std::string_view symbol; !(symbol = accept_any({"+", "-"})).empty();)
      value = combine(value, symbol, product());
    return value;
  }

  Fraction product() {
    Fraction value = power();
    for (std::string_view symbol; !(symbol = accept_any({"*", "/", "//", "%"})).empty();)
      value = combine(value, symbol, power());
    return value;
  }

  Fraction power() {
    constexpr int64_t kHighest = 62;
    const bool negative = accept("-");
    Fraction value = atom();
    if (accept("**")) {
      const Fraction base = value;
      const std::string exponent = whole(atom());
      const int64_t times = parse_integer(exponent).value_or(-1);
      if (whole(base) == "2") {
        value = {infix("1", "<<", exponent)};
      } else if (times < 0 || times > kHighest) {
        fail("a power needs the base 2, or a whole number for its exponent");
      } else {
        value = {"1"};
        for (int64_t i = 0; i < times; i++) value = combine(value, "*", base);
      }
    }
    return negative ? combine({"0"}, "-", value) : value;
  }

  Fraction atom() {
    if (accept("True")) return {"1"};
    if (accept("False")) return {"0"};
    if (const std::string_view call = accept_any({"min", "max", "int"});
        !call.empty() || peek() == "(") {
      expect("(");
      Fraction value = conditional();
      while (call.starts_with('m') && accept(",")) value = combine(value, call, conditional());
      expect(")");
      return call == "int" ? Fraction{whole(value)} : value;
    }
    const std::string token(peek());
    const std::vector<std::string> parts = split(token, '.');
    const auto digits = parse_integer(join(parts, ""));
    if (!is_identifier(token) && (!digits || parts.size() > 2))
      fail("expected a number, a name or '('");
    at_ += token.size();
    if (!digits) return {token};
    return {std::to_string(*digits),
            "1" + std::string(parts.size() > 1 ? parts[1].size() : 0, '0')};
  }

  int64_t integer(const Fraction& value, const Variables& variables = {}) const {
    if (evaluate(infix(value.top, "%", value.bottom), variables) != 0)
      fail("only whole numbers can be tuned");
    return evaluate(whole(value), variables);
  }

  std::vector<int64_t> range() {
    constexpr size_t kMostValues = 100'000;
    expect("(");
    std::vector<int64_t> bounds = {integer(conditional())};
    while (bounds.size() < 3 && accept(",")) bounds.push_back(integer(conditional()));
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    bounds.resize(3, 1);
    std::vector<int64_t> values;
    for (int64_t value = bounds[0]; bounds[2] < 0 ? value > bounds[1] : value < bounds[1];) {
      values.push_back(value);
      if (values.size() > kMostValues) fail("a range may have 100,000 values");
      if (__builtin_add_overflow(value, bounds[2], &value)) break;
    }
    expect(")");
    return values;
  }

  std::vector<int64_t> comprehension(const Fraction& element) {
    const std::string name(peek());
    at_ += name.size();
    expect("in");
    const std::vector<int64_t> inputs = lists();
    const std::string condition = accept("if") ? either().top : "1";
    std::vector<int64_t> values;
    for (const int64_t input : inputs) {
      if (evaluate(condition, {{name, input}}) != 0)
        values.push_back(integer(element, {{name, input}}));
    }
    return values;
  }

  std::vector<int64_t> list() {
    if (accept("range")) return range();
    std::vector<int64_t> values;
    if (accept("list")) {
      expect("(");
      values = accept("range") ? range() : std::vector<int64_t>();
      expect(")");
      return values;
    }
    const std::string_view opening = accept_any({"[", "(", "{"});
    if (opening.empty()) fail("expected a list such as [16, 32], or a range");
    const std::string_view closing = opening == "[" ? "]" : opening == "(" ? ")" : "}";
    while (peek() != closing) {
      const Fraction element = conditional();
      if (values.empty() && accept("for")) {
        values = comprehension(element);
        break;
      }
      values.push_back(integer(element));
      if (!accept(",")) break;
    }
    expect(closing);
    return values;
  }

  std::string_view text_;
  size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string translate_python(std::string_view expression) {
  PythonParser parser(expression);
  const std::string text = whole(parser.conditional());
  parser.finish();
  const Expression syntax_checked(text);
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

std::vector<int64_t> evaluate_python_list(std::string_view text) {
  PythonParser parser(text);
  std::vector<int64_t> values = parser.lists();
  parser.finish();
  return values;
}

}  // namespace sgemm
