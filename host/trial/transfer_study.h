#pragma once

#include <optional>

#include "trial/progress.h"
#include "trial/trial.h"

namespace sgemm {

struct WayOutcome {
  Way way = Way::pageable;
  Status status = Status::ok;
  std::string message;
  std::array<double, kPhaseNames.size()> phases_ms{};  // medians; only if it is ok
  std::optional<double> spread;                        // of the runs' totals

  double total_ms() const;
  // Of the copy, the kernel and the read.
  double moving_ms() const;
};

struct TransferStudy {
  DeviceInfo device;
  int64_t bytes = 0;
  int64_t repeats = 0;
  std::vector<WayOutcome> outcomes;

  bool passed() const;
  // Of the ways that reach the device. Null if none is ok.
  const WayOutcome* best_by(double (WayOutcome::*ms)() const) const;
};

// Throws InputError if the device or the host has no room for `bytes`.
TransferStudy study_transfers(const Settings& settings, int64_t bytes, int64_t repeats,
                              Progress& progress);

// Throws InputError if SGEMM cannot be timed end to end in this way on the device.
void require_way(const Settings& settings, Way way);

}  // namespace sgemm
