#include "report/results.h"

#include <algorithm>

#include "base/statistics.h"
#include "harness/timing/noise.h"
#include "harness/trial/candidates.h"

namespace sgemm {

std::optional<double> ShapeResults::speedup(const Outcome& outcome, std::string_view other) const {
  const Outcome* baseline = row(other);
  if (baseline == nullptr || !baseline->timing || !outcome.timing) return std::nullopt;
  return baseline->timing->median_ms / outcome.timing->median_ms;
}

const Outcome* ShapeResults::row(std::string_view kernel) const {
  const auto found = std::ranges::find(outcomes, kernel, &Outcome::kernel);
  return found == outcomes.end() ? nullptr : &*found;
}

std::vector<std::string> ShapeResults::tied_with(const Outcome& outcome) const {
  std::vector<std::string> names;
  for (const Outcome& other : outcomes) {
    if (other.kernel != outcome.kernel && other.timing && outcome.timing &&
        !clearly_differ(*other.timing, *outcome.timing))
      names.push_back(other.kernel);
  }
  return names;
}

std::vector<std::string> Results::row_names() const {
  std::vector<std::string> names;
  for (const ShapeResults& shape : shapes) {
    auto next = names.begin();
    for (const Outcome& outcome : shape.outcomes) {
      const auto known = std::ranges::find(names, outcome.kernel);
      next = 1 + (known != names.end() ? known : names.insert(next, outcome.kernel));
    }
  }
  return names;
}

std::vector<std::string> Results::baselines() const {
  std::vector<std::string> names = {std::string(kBaselineName)};
  names.insert(names.end(), peers.begin(), peers.end());
  return names;
}

std::optional<SpeedLimit> Results::limit(const Outcome& outcome) const {
  const bool runs_elsewhere = outcome.kernel != "cublas" &&
                              std::ranges::count(peers, outcome.kernel) > 0 &&
                              settings.device.kind != DeviceKind::cpu;
  if (!profile || !outcome.timing || runs_elsewhere) return {};
  return speed_limit(*profile, outcome.shape, outcome.route.used_tensor_cores(),
                     settings.flush_caches);
}

std::optional<double> Results::share_of_limit(const Outcome& outcome) const {
  const std::optional<SpeedLimit> most = limit(outcome);
  return most ? std::optional(outcome.gflops().value_or(0) / most->gflops) : std::nullopt;
}

bool Results::passed() const {
  for (const ShapeResults& shape : shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      if (only_reported.contains(outcome.kernel)) continue;
      if (outcome.status() != Status::ok && outcome.status() != Status::unsupported) return false;
      if (outcome.cause != Cause::driver) continue;
      const bool is_ours = is_built_in_name(outcome.kernel) || outcome.kernel == kBaselineName;
      if (!is_ours || std::ranges::none_of(shape.outcomes, &Outcome::ok)) return false;
    }
  }
  return true;
}

std::vector<Summary> summarise(const Results& results) {
  std::vector<Summary> summaries;
  for (const std::string& kernel : results.row_names()) {
    const auto mean = [&](const auto& figure) {
      std::vector<double> values;
      for (const ShapeResults& shape : results.shapes) {
        const Outcome* outcome = shape.row(kernel);
        if (outcome == nullptr) continue;
        if (const std::optional<double> value = figure(shape, *outcome)) values.push_back(*value);
      }
      return values.empty() ? std::nullopt : std::optional(geometric_mean(values));
    };
    Summary& summary = summaries.emplace_back();
    summary.kernel = kernel;
    for (const ShapeResults& shape : results.shapes) {
      const Outcome* outcome = shape.row(kernel);
      summary.shapes += outcome != nullptr && outcome->timing ? 1 : 0;
    }
    summary.gflops =
        mean([](const ShapeResults&, const Outcome& outcome) { return outcome.gflops(); });
    for (const std::string& other : results.baselines()) {
      summary.speedups.push_back(mean([&](const ShapeResults& shape, const Outcome& outcome) {
        return shape.speedup(outcome, other);
      }));
    }
  }
  return summaries;
}

}  // namespace sgemm
