#include "output/weights.h"

#include <algorithm>
#include <cmath>

#include "harness/verify/data.h"
#include "search/gaussian_process.h"

namespace sgemm {
namespace {

Point point_of(const Variables& parameters, const std::vector<Axis>& axes) {
  Point point;
  for (const Axis& axis : axes) {
    const auto found = std::find(axis.values.begin(), axis.values.end(), parameters.at(axis.name));
    point.push_back(int(found - axis.values.begin()));
  }
  return point;
}

// The sum of squared changes, when each point takes this axis's value from a few of the others.
double movement(const GaussianProcess& model, const std::vector<Point>& points, size_t axis) {
  constexpr int kRounds = 8;
  const std::vector<Prediction> before = model.predict(points);
  Random random(1);
  double sum = 0;
  for (int round = 0; round < kRounds; round++) {
    std::vector<Point> moved = points;
    for (Point& point : moved) point[axis] = points[random.below(points.size())][axis];
    const std::vector<Prediction> after = model.predict(moved);
    for (size_t i = 0; i < points.size(); i++) sum += std::pow(after[i].mean - before[i].mean, 2);
  }
  return sum;
}

}  // namespace

std::vector<Weight> weigh_axes(const TuningResult& result) {
  constexpr int64_t kMostPoints = 200;
  constexpr int kFitSteps = 30;
  std::vector<Point> points;
  std::vector<double> log_times;
  const int64_t ok = result.count(Status::ok);
  int64_t seen = 0;
  for (const Evaluation& evaluation : result.evaluations) {
    const auto ms = evaluation.median_ms();
    // A hash thins them, as every n-th of an exhaustive search could share a value.
    if (!ms || int64_t(scramble(seen++) % ok) >= kMostPoints) continue;
    points.push_back(point_of(evaluation.parameters, result.axes));
    log_times.push_back(std::log(*ms));
  }
  GaussianProcess model(result.axes);
  if (!points.empty()) model.fit(points, log_times, kFitSteps);

  std::vector<Weight> weights;
  double total = 1e-12;
  for (size_t i = 0; i < result.axes.size(); i++) {
    if (result.axes[i].values.size() < 2) continue;
    weights.push_back({&result.axes[i], points.empty() ? 0 : movement(model, points, i)});
    total += weights.back().share;
  }
  for (Weight& weight : weights) weight.share /= total;
  std::ranges::stable_sort(weights, std::greater(), &Weight::share);
  return weights;
}

}  // namespace sgemm
