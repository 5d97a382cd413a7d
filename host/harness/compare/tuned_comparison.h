#pragma once

#include <optional>
#include <vector>

#include "engine/tunings/tuning_store.h"
#include "harness/compare/comparison.h"

namespace sgemm {

// Warns of any that cannot be read.
TuningStore open_tunings(Progress& progress);

// The name under which CLBlast runs beside the baseline, once it has been tuned.
constexpr std::string_view kTunedBaselineName = "clblast_tuned";

// Adds that candidate if the store has a tuning for any of the shapes.
void add_tuned_baseline(std::vector<Candidate>& candidates, const TuningStore& store,
                        const DeviceInfo& device, const std::vector<Shape>& shapes);

// A Comparison in which `fast` and the tuned CLBlast take the stored tunings for each shape.
// A tuning that fails, where the next in line does not, is set aside with a warning.
class TunedComparison {
 public:
  // With no store, no tuning is used.
  TunedComparison(Settings settings, std::optional<TuningStore> store, Progress& progress);

  std::vector<Outcome> run(const std::vector<Candidate>& candidates, const Workload& workload,
                           const ResultSink& sink);

 private:
  struct StoredTunings {
    std::vector<FoundTuning> tunings;   // best first
    std::vector<std::string> failures;  // of the first ones

    const FoundTuning* current() const {
      return failures.size() < tunings.size() ? &tunings[failures.size()] : nullptr;
    }
  };

  StoredTunings stored_for(const Candidate& candidate, const Workload& workload) const;
  Comparison& comparison_with(std::vector<Candidate> tuned, const std::vector<StoredTunings>& all);
  void set_aside(const StoredTunings& stored);

  Settings settings_;
  std::optional<TuningStore> store_;
  Progress& progress_;
  std::vector<Candidate> in_use_;
  std::optional<Comparison> comparison_;
};

}  // namespace sgemm
