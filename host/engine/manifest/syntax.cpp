#include "engine/manifest/syntax.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// Precedence climbing. Each method returns the index of the node that it added last.
class Parser {
 public:
  Parser(Syntax& syntax, Dialect dialect)
      : syntax_(syntax),
        tokens_(tokenize(syntax.text, dialect)),
        python_(dialect == Dialect::python) {}

  void parse() {
    constexpr int64_t kMostTokens = 500;  // bounds the recursion, to which a long list adds nothing
    const auto nests = [](const Token& token) {
      return token.text != "," && !integer_literal(token.text);
    };
    if (std::ranges::count_if(tokens_, nests) > kMostTokens)
      fail(formatted("more than {} tokens besides numbers and commas", kMostTokens));
    conditional();
    if (next_ < tokens_.size()) fail("expected an operator");
  }

 private:
  enum Level { kNot = 3, kComparison = 6, kPower = 11 };

  int precedence(std::string_view symbol) const {
    using Levels = std::map<std::string_view, int>;
    static const Levels of_c = {{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                                {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                                {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    static const Levels of_python = {{"or", 1}, {"and", 2}, {"in", 6}, {"not", 6}, {"==", 6},
                                     {"!=", 6}, {"<", 6},   {">", 6},  {"<=", 6},  {">=", 6},
                                     {"+", 9},  {"-", 9},   {"*", 10}, {"/", 10},  {"//", 10},
                                     {"%", 10}, {"**", 11}};
    const Levels& levels = python_ ? of_python : of_c;
    const auto found = levels.find(symbol);
    return found == levels.end() ? 0 : found->second;
  }

  std::string_view peek() const { return next_ < tokens_.size() ? tokens_[next_].text : ""; }

  [[noreturn]] void fail(const std::string& cause) const {
    syntax_.fail(next_ < tokens_.size() ? tokens_[next_].offset : syntax_.text.size(), cause);
  }

  bool accept(std::string_view symbol) {
    if (peek() != symbol) return false;
    next_++;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(formatted("expected '{}'", symbol));
  }

  size_t add(const Token& token, std::vector<size_t> operands) {
    syntax_.nodes.push_back({std::string(token.text), token.offset, std::move(operands)});
    return syntax_.nodes.size() - 1;
  }

  size_t conditional() {
    size_t condition = binary(1);
    if (!accept(python_ ? "if" : "?")) return condition;
    const Token token{"?", tokens_[next_ - 1].offset};
    size_t if_true = conditional();
    if (python_) std::swap(condition, if_true);
    expect(python_ ? "else" : ":");
    return add(token, {condition, if_true, conditional()});
  }

  size_t binary(int lowest) {
    size_t left = operand();
    for (std::optional<size_t> compared; precedence(peek()) >= lowest;) {
      const Token token = tokens_[next_++];
      const int level = precedence(token.text);
      if (token.text == "not") expect("in");
      const size_t right = binary(level == kPower ? level : level + 1);
      // In Python, a < b < c means a < b and b < c.
      const bool chains = python_ && level == kComparison;
      left = chains && compared ? add({"and", token.offset}, {left, add(token, {*compared, right})})
                                : add(token, {left, right});
      if (chains) compared = right;
    }
    return left;
  }

  size_t operand() {
    const std::string_view text = peek();
    if (text == "-" || (python_ ? text == "not" : text == "+" || text == "!" || text == "~")) {
      const Token token = tokens_[next_++];
      return add(token, {binary(text == "not" ? kNot : kPower)});
    }
    if (python_ && (text == "(" || text == "[" || text == "{")) return collection();
    if (!accept("(")) return is_identifier(text) ? name() : number();
    const size_t inner = conditional();
    expect(")");
    return inner;
  }

  size_t number() {
    const std::vector<std::string> parts = split(peek(), '.');
    const auto value =
        python_ && parts.size() <= 2 ? parse_integer(join(parts, "")) : integer_literal(peek());
    if (!value) fail("expected a whole number, a name or '('");
    syntax_.nodes.push_back(
        {"", tokens_[next_++].offset, {}, *value, parts.size() > 1 ? parts[1].size() : 0});
    return syntax_.nodes.size() - 1;
  }

  size_t name() {
    const Token token = tokens_[next_++];
    if (!accept("(")) return add(token, {});
    const auto functions =
        split(python_ ? "min max int list range" : "min max ceil_div round_up gcd", ' ');
    if (std::ranges::count(functions, token.text) == 0)
      syntax_.fail(token.offset, "unknown function; there are " + join(functions, ", "));
    std::vector<size_t> arguments = {conditional()};
    if (!python_ && peek() != ",") expect(",");
    while ((python_ || arguments.size() < 2) && accept(",")) arguments.push_back(conditional());
    expect(")");
    return add(token, arguments);
  }

  size_t collection() {
    Token token = tokens_[next_++];
    const std::string_view closing = token.text == "[" ? "]" : token.text == "(" ? ")" : "}";
    std::vector<size_t> items;
    while (peek() != closing) {
      items.push_back(conditional());
      if (!accept(",")) break;
    }
    if (items.size() == 1 && accept("for")) {
      token.text = "for";
      items.push_back(operand());
      expect("in");
      items.push_back(binary(1));
      if (accept("if")) items.push_back(binary(1));
    }
    expect(closing);
    return add(token, items);
  }

  Syntax& syntax_;
  std::vector<Token> tokens_;
  bool python_;
  size_t next_ = 0;
};

}  // namespace

Syntax::Syntax(std::string_view source, Dialect dialect) : text(source) {
  Parser(*this, dialect).parse();
}

void Syntax::fail(size_t position, const std::string& cause) const {
  throw InputError(formatted("{}\n  {}\n  {}^", cause, text, std::string(position, ' ')));
}

}  // namespace sgemm
