#pragma once

#include "harness/cluster/sharding.h"
#include "harness/compare/comparer.h"
#include "harness/journal/record_folder.h"

namespace sgemm {

// The work of `bench` in shards, which journal the outcomes of each shape.
class BenchShards {
 public:
  // `options` are the values of all that bear on an outcome. The references must outlive it.
  BenchShards(Sharding& sharding, std::filesystem::path out,
              const std::vector<Candidate>& candidates, const std::vector<Workload>& workloads,
              std::vector<std::string> options, Progress& progress);

  // For a shard: from its records, or else measured and recorded.
  void begin(const DeviceInfo& device);
  std::vector<Outcome> run_once(Comparer& comparer, const Workload& workload);

  // Of each workload, from the shards. Throws InputError if one is missing.
  std::vector<std::vector<Outcome>> gather();
  const DeviceInfo& device() const { return device_; }

 private:
  std::string key_of(const Workload& workload) const;

  Sharding& sharding_;
  std::filesystem::path out_;
  const std::vector<Workload>& workloads_;
  Progress& progress_;
  std::set<std::string> extra_rows_;  // which may differ from shape to shape
  Identity identity_;
  DeviceInfo device_;
  std::optional<RecordFolder> records_;
};

}  // namespace sgemm
