#include "report/results.h"

#include "base/statistics.h"
#include "harness/trial/candidates.h"

namespace sgemm {

std::optional<double> ShapeResults::speedup(const Outcome& outcome, std::string_view other) const {
  for (const Outcome& candidate : outcomes) {
    if (candidate.kernel == other && candidate.timing && outcome.timing) {
      return candidate.timing->median_ms / outcome.timing->median_ms;
    }
  }
  return std::nullopt;
}

std::vector<std::string> Results::baselines() const {
  std::vector<std::string> names = {std::string(kBaselineName)};
  names.insert(names.end(), peers.begin(), peers.end());
  return names;
}

std::optional<SpeedLimit> Results::limit(const Outcome& outcome) const {
  const bool runs_elsewhere =
      outcome.kernel == "openblas" && settings.device.kind != DeviceKind::cpu;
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
      if (outcome.status() != Status::ok && outcome.status() != Status::unsupported) return false;
    }
  }
  return true;
}

std::vector<Summary> summarise(const Results& results) {
  std::vector<Summary> summaries;
  if (results.shapes.empty()) return summaries;
  for (size_t row = 0; row < results.shapes.front().outcomes.size(); row++) {
    const auto mean = [&](const auto& figure) {
      std::vector<double> values;
      for (const ShapeResults& shape : results.shapes) {
        if (const std::optional<double> value = figure(shape, shape.outcomes[row]))
          values.push_back(*value);
      }
      return values.empty() ? std::nullopt : std::optional(geometric_mean(values));
    };
    Summary& summary = summaries.emplace_back();
    summary.kernel = results.shapes.front().outcomes[row].kernel;
    for (const ShapeResults& shape : results.shapes)
      summary.shapes += shape.outcomes[row].timing ? 1 : 0;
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
