#include "base/statistics.h"

#include <algorithm>
#include <cmath>

namespace sgemm {

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double position = std::clamp(fraction, 0.0, 1.0) * double(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values.at(below), values.at(above), position - double(below));
}

double median(const std::vector<double>& values) { return quantile(values, 0.5); }

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / double(values.size()));
}

double relative_spread(const std::vector<double>& values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / median(values);
}

double median_uncertainty(const std::vector<double>& values) {
  // The share of n values that fall below the true median has a deviation of 0.5 / sqrt(n).
  const double reach = 1.96 * 0.5 / std::sqrt(double(values.size()));
  return (quantile(values, 0.5 + reach) - quantile(values, 0.5 - reach)) / 2 / median(values);
}

}  // namespace sgemm
