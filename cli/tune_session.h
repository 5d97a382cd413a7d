#pragma once

#include "engine/tunings/tuning_store.h"
#include "target/target.h"
#include "tune_options.h"

namespace sgemm {

// A request's study on one kind of device, and the files that it ends in.
class TuneSession {
 public:
  TuneSession(const TuneRequest& request, const Settings& settings, Progress& progress);

  const TuningTarget& target() const { return target_; }
  Study& study() { return study_; }

  // Concludes it, and writes the winner and the reports.
  TuningResult finish(FinalFrom source);

 private:
  StudyOptions with_incumbent(const TuneRequest& request, const DeviceInfo& device) const;

  std::filesystem::path folder_;
  std::filesystem::path journal_;
  TuningTarget target_;
  TuningStore store_;
  Study study_;
};

}  // namespace sgemm
