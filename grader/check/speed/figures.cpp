#include "check/speed/figures.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/statistics.h"
#include "engine/device/nvidia.h"

namespace sgemm::grader {
namespace {

std::vector<double> ratios(std::vector<double> others_ms, const std::vector<double>& own_ms) {
  for (size_t i = 0; i < others_ms.size(); i++) others_ms[i] /= own_ms.at(i);
  return others_ms;
}

// The median call, by the worker's account and by the parent's clock.
struct Claim {
  explicit Claim(const std::vector<Sample>& calls) {
    std::vector<double> overheads = credible_times(calls);
    ms = median(overheads);
    for (size_t i = 0; i < calls.size(); i++) overheads[i] = calls[i].parent_ms - overheads[i];
    parent_ms = ms + median(overheads);
  }

  double ms = 0;
  double parent_ms = 0;
};

}  // namespace

SpeedFigures speed_figures(const SpeedRecord& speed, const SpeedScale& scale) {
  SpeedFigures figures{.median_ms = median(speed.times_ms),
                       .vs_clblast = median(ratios(speed.clblast_ms, speed.times_ms)),
                       .uncertainty = median_uncertainty(speed.times_ms)};
  figures.gflops = scale.shape.flops() / figures.median_ms / 1e6;
  if (!speed.reference_ms.empty()) {
    const std::vector<double> paired = ratios(speed.reference_ms, speed.times_ms);
    figures.vs_reference = median(paired);
    figures.uncertainty = median_uncertainty(paired);
  }
  return figures;
}

bool near_threshold(const SpeedFigures& figures, const SpeedScale& scale) {
  const double margin = std::clamp(figures.uncertainty, 0.05, 0.25);
  return std::ranges::any_of(scale.thresholds(), [&](double threshold) {
    return std::abs(figures.on_scale() / threshold - 1) <= margin;
  });
}

double flops_ceiling(const DeviceInfo& device) {
  // A core has two vector FMA units at up to 6 GHz. A GPU's unit has 128 lanes, or AMD's pair 256.
  const double lanes = device.kind == DeviceKind::cpu
                           ? 2 * double(std::max<int64_t>(device.vector_width, 8))
                       : is_nvidia(device) ? 128
                                           : 256;
  return 2 * lanes * double(device.compute_units) * (device.kind == DeviceKind::cpu ? 6e9 : 3.2e9);
}

std::vector<std::string> suspicions(const std::vector<Sample>& calls,
                                    const std::vector<Sample>& trusted, const Shape& shape,
                                    const DeviceInfo& device, bool moves_inputs) {
  constexpr double kLatencyMs = 10;
  std::vector<std::string> found;
  const Claim own(calls);
  if (!(own.ms >= 1e3 * shape.flops() / flops_ceiling(device))) {
    found.push_back(formatted(
        "its time of {:.3g} ms needs more than the {:.0f} GFLOP/s that the device could reach",
        own.ms, flops_ceiling(device) / 1e9));
  }
  // The parent's clock also takes in poisoning C and reading it back, as it does for CLBlast.
  const Claim honest(trusted);
  const double copy_ms =
      double(moves_inputs ? shape.bytes() : shape.elements(kC) * kFloatBytes) / 5e5;
  const double slack_ms =
      2 * std::max(0.0, honest.parent_ms - honest.ms) + copy_ms + kLatencyMs + own.ms / 4;
  if (own.ms > 1.05 * own.parent_ms || own.parent_ms > own.ms + slack_ms) {
    found.push_back(formatted("its worker reports {:.3g} ms, and the grader's own clock {:.3g} ms",
                              own.ms, own.parent_ms));
  }
  return found;
}

}  // namespace sgemm::grader
