#pragma once

#include <memory>

#include "study/exploration.h"

namespace sgemm {

// Names all that an outcome depends on but its parameters. The search, its seed and the space are
// not in it, so that a change to those keeps the work.
std::string study_key(const TuningTarget& target, const DeviceInfo& device,
                      const StudyOptions& options);

// Where the last measurement, of the best few side by side, comes from.
enum class FinalFrom {
  device,   // unless the journal has it
  journal,  // or else the result has no winner yet
  shards,   // the best of those that they held
};

// The tuning of a target, which goes on from whatever the journal holds. Its steps may be taken on
// different machines; one whose results the journal has needs no device.
class Study {
 public:
  // Throws InputError if the space has no configuration. The device of `settings` holds the final.
  Study(TuningTarget target, StudyOptions options, Settings settings, Progress& progress);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  void measure_original();

  // The rest need the original. This one uses these devices all at once.
  void search(const std::vector<DeviceInfo>& devices);
  // Takes in what other machines have added to the journal since this began.
  void take_in_news();
  // For others to evaluate. None once the budget or the space is spent.
  std::vector<Variables> propose(size_t count);
  int64_t most_configurations() { return exploration().configurations(); }
  // Throws InputError if no configuration could be tried.
  TuningResult conclude(FinalFrom source);

 private:
  Exploration& exploration();

  TuningTarget target_;
  StudyOptions options_;
  Settings settings_;
  Progress& progress_;
  StudyRecords records_;
  std::optional<Original> original_;
  std::optional<Exploration> exploration_;
};

}  // namespace sgemm
