#pragma once

#include "harness/compare/entry_rows.h"
#include "harness/compare/panel_comparison.h"
#include "harness/compare/tuned_comparison.h"

namespace sgemm {

// Compares whole products on one device, or else in panels.
class Comparer {
 public:
  struct Options {
    DeviceGroup group;
    bool uses_tunings = true;
    bool cuts_large =
        false;  // a shape past the device's limits goes in panels, and is no InputError
  };

  // Throws InputError for what the devices or the host cannot hold.
  Comparer(std::vector<Candidate> candidates, const std::vector<Workload>& workloads,
           Settings settings, Options options, Progress& progress);

  bool in_panels() const { return !whole_; }
  // With the first device, and with the tuned CLBlast if there is one.
  const Settings& settings() const { return settings_; }
  const std::vector<Candidate>& candidates() const { return candidates_; }

  // An outcome for each candidate, and after a file one for each of its other kernels.
  std::vector<Outcome> run(const Workload& workload, const ResultSink& sink = nullptr);

 private:
  void require_fit_for_panels(const std::vector<Workload>& workloads) const;

  std::vector<Candidate> candidates_;
  Settings settings_;
  DeviceGroup group_;
  Progress& progress_;
  std::optional<EntryRows> rows_;
  std::optional<TunedComparison> whole_;
};

}  // namespace sgemm
