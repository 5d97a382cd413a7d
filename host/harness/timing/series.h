#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sgemm {

// One call, by the device's events and by the host's clock.
struct Sample {
  double device_ms = 0;
  double host_ms = 0;
  double parent_ms = 0;  // with all that surrounds the call, by a clock that no worker can alter
  std::vector<double> step_ms;  // of each launch, if a .cl file takes several
};

// By the events, or by the host's clock where they cannot be believed. Each needs a sample.
std::vector<double> credible_times(const std::vector<Sample>& samples);
double median_ms(const std::vector<Sample>& samples);

struct Timing {
  double median_ms = 0;
  std::optional<double> spread;       // interquartile range over median; needs three samples
  std::optional<double> uncertainty;  // of the median, as a share of it; needs three turns
  int64_t samples = 0;
  bool stable = false;
  bool by_host_clock = false;  // the events could not be believed
};

// The samples of one kernel, taken in turns between those of the others.
class Series {
 public:
  // `seconds` is all that the turn took, checking included.
  void add_turn(const std::vector<Sample>& samples, double seconds);

  bool empty() const { return samples_.empty(); }
  const std::vector<Sample>& samples() const { return samples_; }
  size_t turns() const { return turn_medians_.size(); }
  int64_t size() const { return std::ssize(samples_); }
  double seconds_spent() const { return seconds_; }

  // Whether the median is known to within 1%. Samples of one turn share its noise, so this goes by
  // the turns' medians.
  bool stable() const;

  // Needs a sample.
  Timing timing() const;

  double expected_ms = 0;  // of the next call
  bool has_failed = false;

 private:
  std::vector<Sample> samples_;
  std::vector<double> turn_medians_;
  double seconds_ = 0;
};

}  // namespace sgemm
