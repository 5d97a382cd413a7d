#include "target/launch_rule.h"

#include <algorithm>
#include <cmath>

#include "engine/manifest/tokens.h"
#include "harness/launch/launch.h"

namespace sgemm {
namespace {

std::vector<std::string> possible_factors(const std::vector<Axis>& axes) {
  std::vector<std::string> names;
  for (const Axis& axis : axes) {
    if (axis.values.size() > 1 && axis.values.front() > 0) names.push_back(axis.name);
  }
  return names;
}

// "ceil_div(M, 64) * 2" is the numbers 64 and 2, and the three pieces of text round them.
struct NumberPattern {
  explicit NumberPattern(std::string_view expression) {
    size_t copied = 0;
    for (const Token& token : tokenize(expression)) {
      const auto number = integer_literal(token.text);
      if (!number) continue;
      pieces.emplace_back(expression.substr(copied, token.offset - copied));
      numbers.push_back(*number);
      copied = token.end();
    }
    pieces.emplace_back(expression.substr(copied));
  }

  std::vector<std::string> pieces;
  std::vector<int64_t> numbers;
};

bool agree(const std::string& general, const std::string& particular, const Variables& parameters) {
  const Variables variables = launch_variables(parameters, {100003, 70001, 50021}, {});
  const auto value = try_evaluate(general, variables);
  return general == particular || (value && value == try_evaluate(particular, variables));
}

}  // namespace

LaunchRule::LaunchRule(const std::vector<Axis>& axes)
    : names_(possible_factors(axes)), local_{PowerLaws(names_), PowerLaws(names_)} {}

void LaunchRule::learn(const Variables& parameters, const Manifest& launch) {
  examples_.emplace_back(parameters, launch);
  for (size_t i = 0; i < std::min(local_.size(), launch.local.size()); i++) {
    if (const auto size = nominal_size(launch.local[i])) local_.at(i).learn(parameters, *size);
  }
}

double LaunchRule::fewest_items(const Variables& parameters) const {
  double items = 1;
  for (const PowerLaws& laws : local_) {
    std::optional<double> least;
    for (const PowerLaw& law : laws.possible())
      least = std::min(law.at(parameters), least.value_or(HUGE_VAL));
    items *= std::max(1.0, least.value_or(1));
  }
  return items;
}

double LaunchRule::likely_items(const Variables& parameters) const {
  double items = 1;
  for (const PowerLaws& laws : local_)
    items *= laws.possible().empty() ? 1 : laws.possible().front().at(parameters);
  return items;
}

std::vector<Pair> LaunchRule::likely_local_sizes(const Variables& parameters) const {
  constexpr size_t kMostSides = 4;
  constexpr double kLargestSide = 1 << 20;
  std::array<std::vector<int64_t>, 2> sides;
  for (const size_t i : {0, 1}) {
    for (const PowerLaw& law : local_.at(i).possible()) {
      const double side = law.at(parameters);
      std::vector<int64_t>& found = sides.at(i);
      if (side == std::floor(side) && side <= kLargestSide && found.size() < kMostSides &&
          std::ranges::count(found, int64_t(side)) == 0)
        found.push_back(int64_t(side));
    }
  }
  std::vector<Pair> sizes;
  for (const int64_t x : sides[0]) {
    for (const int64_t y : sides[1]) sizes.push_back({x, y});
  }
  return sizes;
}

// Inference leaves out a factor of 1, so the fullest spelling is the one to fill with laws.
std::optional<std::string> LaunchRule::generalise(List list, size_t index) const {
  std::vector<NumberPattern> patterns;
  for (const auto& [parameters, launch] : examples_) {
    if ((launch.*list).size() != (examples_.front().second.*list).size()) return std::nullopt;
    patterns.emplace_back((launch.*list)[index]);
  }
  const std::vector<std::string> pieces =
      std::ranges::max_element(patterns, [](const NumberPattern& a, const NumberPattern& b) {
        return a.numbers.size() < b.numbers.size();
      })->pieces;
  std::string general = pieces.front();
  for (size_t slot = 0; slot + 1 < pieces.size(); slot++) {
    PowerLaws laws(names_);
    for (size_t i = 0; i < examples_.size(); i++) {
      if (patterns[i].pieces == pieces) laws.learn(examples_[i].first, patterns[i].numbers[slot]);
    }
    if (laws.possible().size() != 1) return std::nullopt;
    general += laws.possible().front().spell() + pieces[slot + 1];
  }
  for (const auto& [parameters, launch] : examples_) {
    if (!agree(general, (launch.*list)[index], parameters)) return std::nullopt;
  }
  const bool one_law = pieces == std::vector<std::string>{"", ""} && general.starts_with('(');
  return one_law ? general.substr(1, general.size() - 2) : general;
}

std::optional<Manifest> LaunchRule::general_launch() const {
  if (examples_.empty()) return std::nullopt;
  Manifest general = examples_.front().second;
  for (const auto& [parameters, launch] : examples_) {
    if (launch.entry != general.entry || storage_of(launch) != storage_of(general) ||
        launch.before != general.before)
      return std::nullopt;
  }
  for (const List list : {&Manifest::arguments, &Manifest::local, &Manifest::global}) {
    for (size_t i = 0; i < (general.*list).size(); i++) {
      const auto expression = generalise(list, i);
      if (!expression) return std::nullopt;
      (general.*list)[i] = *expression;
    }
  }
  return general;
}

}  // namespace sgemm
