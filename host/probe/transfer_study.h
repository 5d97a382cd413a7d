#pragma once

#include <optional>

#include "base/progress.h"
#include "harness/trial/trial.h"

namespace sgemm {

struct ModeOutcome {
  TransferMode mode = TransferMode::pageable;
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
  std::vector<ModeOutcome> outcomes;

  bool passed() const;
  // Of the modes that reach the device. Null if none is ok.
  const ModeOutcome* best_by(double (ModeOutcome::*ms)() const) const;
};

// Throws InputError if the device or the host has no room for `bytes`.
TransferStudy study_transfers(const Settings& settings, int64_t bytes, int64_t repeats,
                              Progress& progress);

// Throws InputError if SGEMM cannot be timed end to end in this way on the device.
void require_transfer_mode(const Settings& settings, TransferMode mode);

}  // namespace sgemm
