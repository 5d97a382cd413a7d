#include "output/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sgemm {
namespace {

double squares_about_mean(const std::vector<double>& values) {
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / double(values.size());
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

// Adjusted R squared, since an axis with many values would explain much by chance alone.
double explained_share(const Axis& axis, const std::vector<Evaluation>& evaluations) {
  std::vector<double> all;
  std::map<int64_t, std::vector<double>> by_value;
  for (const Evaluation& evaluation : evaluations) {
    if (const auto ms = evaluation.median_ms()) {
      all.push_back(std::log(*ms));
      by_value[evaluation.parameters.at(axis.name)].push_back(all.back());
    }
  }
  if (by_value.size() < 2 || squares_about_mean(all) == 0) return 0;
  if (all.size() == by_value.size()) return 1;
  double within = 0;
  for (const auto& group : by_value) within += squares_about_mean(group.second);
  return std::max(0.0, 1 - within / double(all.size() - by_value.size()) /
                               (squares_about_mean(all) / double(all.size() - 1)));
}

}  // namespace

std::vector<Weight> weigh_axes(const TuningResult& result) {
  std::vector<Weight> weights;
  for (const Axis& axis : result.axes) {
    if (axis.values.size() > 1)
      weights.push_back({&axis, explained_share(axis, result.evaluations)});
  }
  std::stable_sort(weights.begin(), weights.end(),
                   [](const Weight& a, const Weight& b) { return a.share > b.share; });
  return weights;
}

}  // namespace sgemm
