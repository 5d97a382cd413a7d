#include "harness/timing/series.h"

#include "base/statistics.h"

namespace sgemm {
namespace {

std::vector<double> times(const std::vector<Sample>& samples, double Sample::*clock) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*clock);
  return values;
}

// Some drivers give events no times, or times in the wrong order or unit. The host's clock takes in
// some latency, so the two need only agree roughly.
bool events_are_credible(const std::vector<Sample>& samples) {
  constexpr double kLatencyMs = 5;
  const double device = median(times(samples, &Sample::device_ms));
  const double host = median(times(samples, &Sample::host_ms));
  return device > 0 && device <= 1.05 * host + kLatencyMs && device >= 0.5 * host - kLatencyMs;
}

}  // namespace

std::vector<double> credible_times(const std::vector<Sample>& samples) {
  return times(samples, events_are_credible(samples) ? &Sample::device_ms : &Sample::host_ms);
}

double median_ms(const std::vector<Sample>& samples) { return median(credible_times(samples)); }

void Series::add_turn(const std::vector<Sample>& samples, double seconds) {
  samples_.insert(samples_.end(), samples.begin(), samples.end());
  expected_ms = turn_medians_.emplace_back(median_ms(samples));
  seconds_ += seconds;
}

bool Series::stable() const {
  constexpr size_t kFewestTurns = 6;
  constexpr double kUncertainty = 0.01;
  return turn_medians_.size() >= kFewestTurns && median_uncertainty(turn_medians_) <= kUncertainty;
}

Timing Series::timing() const {
  const std::vector<double> values = credible_times(samples_);
  return {.median_ms = median(values),
          .spread = values.size() >= 3 ? std::optional(relative_spread(values)) : std::nullopt,
          .uncertainty = turn_medians_.size() >= 3
                             ? std::optional(median_uncertainty(turn_medians_))
                             : std::nullopt,
          .samples = std::ssize(values),
          .stable = stable(),
          .by_host_clock = !events_are_credible(samples_)};
}

}  // namespace sgemm
