#include "target/power_law.h"

#include <algorithm>
#include <numeric>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

double product_of(const std::vector<std::string>& names, const Variables& parameters) {
  double product = 1;
  for (const std::string& name : names) product *= double(parameters.at(name));
  return product;
}

// Each comes once, as its factors are added in order: those above, then those below.
std::vector<PowerLaw> unscaled_laws(const std::vector<std::string>& names) {
  const size_t most_factors = names.size() <= 8 ? 4 : 2;
  std::vector<PowerLaw> laws(1);
  for (size_t i = 0; i < laws.size(); i++) {
    const PowerLaw law = laws[i];
    if (law.above.size() + law.below.size() == most_factors) break;
    for (const std::string& name : names) {
      if (law.below.empty() && (law.above.empty() || name >= law.above.back()))
        laws.emplace_back(law).above.push_back(name);
      if (std::ranges::count(law.above, name) == 0 &&
          (law.below.empty() || name >= law.below.back()))
        laws.emplace_back(law).below.push_back(name);
    }
  }
  return laws;
}

}  // namespace

double PowerLaw::at(const Variables& parameters) const {
  return double(numerator) * product_of(above, parameters) /
         (double(denominator) * product_of(below, parameters));
}

std::string PowerLaw::spell() const {
  std::vector<std::string> top = above;
  if (numerator != 1 || top.empty()) top.insert(top.begin(), std::to_string(numerator));
  std::vector<std::string> parts = {join(top, " * ")};
  parts.insert(parts.end(), below.begin(), below.end());
  if (denominator != 1) parts.push_back(std::to_string(denominator));
  return top.size() == 1 && parts.size() == 1 ? parts[0] : formatted("({})", join(parts, " / "));
}

void PowerLaws::learn(const Variables& parameters, int64_t value) {
  if (!begun_) {
    begun_ = true;
    for (PowerLaw& law : unscaled_laws(names_)) {
      const double top = double(value) * product_of(law.below, parameters);
      const double bottom = product_of(law.above, parameters);
      if (std::min(top, bottom) < 1 || std::max(top, bottom) > 1e15) continue;
      const int64_t common = std::gcd(int64_t(top), int64_t(bottom));
      law.numerator = int64_t(top) / common;
      law.denominator = int64_t(bottom) / common;
      laws_.push_back(std::move(law));
    }
    std::stable_partition(laws_.begin(), laws_.end(), [](const PowerLaw& law) {
      return law.numerator == 1 && law.denominator == 1;
    });
  }
  std::erase_if(laws_, [&](const PowerLaw& law) { return law.at(parameters) != double(value); });
}

}  // namespace sgemm
