#include "harness/launch/size_conditions.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/strings.h"

namespace sgemm {

SizeConditions::SizeConditions(std::string_view source, Launch launch, Variables constants)
    : launch_(std::move(launch)), constants_(std::move(constants)) {
  const std::set<std::string_view> separators = {";", ",",  "{",  "}", "[", "]",
                                                 "=", "&&", "||", "?", ":", "return"};
  const std::vector<Token> tokens = tokenize(source);
  std::vector<size_t> starts = {0};  // of the expression under way, within each open bracket
  for (size_t i = 0; i < tokens.size(); i++) {
    const std::string_view text = tokens[i].text;
    if (text == "(") starts.push_back(i + 1);
    if (text != ")" && !separators.contains(text)) continue;
    const size_t start = std::exchange(starts.back(), i + 1);
    const bool is_assigned = start >= 2 && tokens[start - 1].text == "=" && text != "?";
    consider(Tokens(tokens).subspan(start, i - start), is_assigned ? tokens[start - 2].text : "");
    if (text == ")" && starts.size() > 1) starts.pop_back();
  }
}

bool SizeConditions::depends_on_sizes(std::string_view name) const {
  return std::ranges::any_of(derived_, [&](const auto& entry) { return entry.first == name; }) ||
         std::ranges::any_of(launch_.signature.parameters, [&](const Parameter& parameter) {
           return parameter.name == name && parameter.space == AddressSpace::value &&
                  integer_bytes(parameter.type) > 0;
         });
}

void SizeConditions::consider(Tokens tokens, std::string_view assigned) {
  constexpr size_t kMostTokens = 60;
  constexpr size_t kMostExpressions = 200;
  static const std::set<std::string_view> tests = {"<", ">", "<=", ">=", "==", "!=", "%", "&"};
  if (tokens.size() > kMostTokens || derived_.size() + conditions_.size() >= kMostExpressions)
    return;
  std::string text;
  bool has_size = false;
  bool is_test = false;
  for (size_t i = 0; i < tokens.size(); i++) {
    const std::string_view word = tokens[i].text;
    if (word == "(" && i + 2 < tokens.size() && tokens[i + 2].text == ")" &&
        integer_bytes(std::string(tokens[i + 1].text)) > 0) {
      i += 2;  // a cast
      continue;
    }
    const bool is_size = depends_on_sizes(word);
    if (is_identifier(word) && !is_size && !constants_.contains(word) && word != "min" &&
        word != "max")
      return;
    has_size |= is_size;
    is_test |= tests.contains(word);
    text.append(word).append(" ");
  }
  if (!has_size) return;
  const auto expression = result_of([&] { return Expression(text); });
  if (!expression) return;  // it is not integer arithmetic
  if (is_test) conditions_.push_back(*expression);
  if (is_identifier(assigned) && !depends_on_sizes(assigned))
    derived_.emplace_back(assigned, *expression);
}

std::vector<bool> SizeConditions::on(const Shape& shape) const {
  const Variables passed = launch_variables(
      constants_, padded_shape(launch_.pad, constants_, shape), launch_.by_columns);
  Variables variables = constants_;
  for (size_t i = 0; i < launch_.arguments.size(); i++) {
    const Parameter& parameter = launch_.signature.parameters.at(i);
    if (parameter.space == AddressSpace::value)
      variables[parameter.name] = try_evaluate(launch_.arguments[i], passed).value_or(0);
  }
  for (const auto& [name, value] : derived_)
    variables[name] = value.try_evaluate(variables).value_or(0);
  std::vector<bool> truths;
  truths.reserve(conditions_.size());
  for (const Expression& condition : conditions_) truths.push_back(condition.holds(variables));
  return truths;
}

}  // namespace sgemm
