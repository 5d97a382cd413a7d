#pragma once

#include "engine/tunings/tuning_store.h"
#include "harness/cluster/sharding.h"
#include "study/study.h"
#include "target/target.h"

namespace sgemm {

struct TuneRequest {
  TargetRequest target;
  StudyOptions study;
  std::filesystem::path folder;
  std::string device;  // as --device has it
  std::optional<int> jobs;
  std::optional<double> timeout_seconds;
  std::string timeout_text;  // as it was typed
};

// On this machine, with one study for each kind of device.
std::vector<TuningResult> tune_here(const TuneRequest& request, Progress& progress);

// With --shard: its part of the search, or of a stage of a tuning on Slurm. A stage has no result.
std::optional<TuningResult> tune_as_shard(TuneRequest request, Sharding& sharding,
                                          Progress& progress);

// With --slurm, or for `sgemm merge`. It needs no device.
TuningResult tune_by_shards(TuneRequest request, Sharding& sharding, Progress& progress);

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
