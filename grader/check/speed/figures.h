#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/record.h"
#include "harness/timing/series.h"
#include "harness/trial/reference_solver.h"
#include "intake/rubric/rubric.h"

// What a series of timed calls comes to, and whether it can be believed.

namespace sgemm::grader {

struct SpeedFigures {
  double median_ms = 0;
  double gflops = 0;
  // Ratios pair the calls of each turn, so that drift cancels.
  double vs_clblast = 0;
  std::optional<double> vs_reference;
  double uncertainty = 0;  // of on_scale(), as a share of it

  double on_scale() const { return vs_reference.value_or(gflops); }
};

// Needs a timed record. Padding earns no flops.
SpeedFigures speed_figures(const SpeedRecord& speed, const SpeedScale& scale);

// Whether noise could put it on the other side of a threshold.
bool near_threshold(const SpeedFigures& figures, const SpeedScale& scale);

// More FP32 operations a second than any device of this kind and size can do.
double flops_ceiling(const DeviceInfo& device);

// Why a submission's times cannot be believed. `trusted` are CLBlast's, of the same turns.
std::vector<std::string> suspicions(const std::vector<Sample>& calls,
                                    const std::vector<Sample>& trusted, const Shape& shape,
                                    const DeviceInfo& device, bool moves_inputs = false);

}  // namespace sgemm::grader
