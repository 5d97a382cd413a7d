#pragma once

#include <algorithm>
#include <optional>
#include <set>

#include "harness/cluster/slurm_run.h"

namespace sgemm {

struct ShardingOptions {
  std::string command;
  std::vector<std::string> words;  // to run the command again: as a task, or to merge its shards
  std::optional<Shard> shard;
  bool on_slurm = false;
  int64_t most_tasks = 1;
  std::vector<std::string> sbatch;
  std::string stage;                               // see shard_folder
  const std::vector<ShardNote>* merged = nullptr;  // from `sgemm merge`
};

// Whether a command does its work itself, does one shard's, or puts together that of others.
class Sharding {
 public:
  explicit Sharding(ShardingOptions options) : options_(std::move(options)) {}

  bool is_spread() const { return shard() || gathers(); }
  const std::optional<Shard>& shard() const { return options_.shard; }
  const std::string& stage() const { return options_.stage; }
  bool gathers() const { return options_.merged != nullptr || on_slurm(); }
  bool on_slurm() const { return options_.on_slurm; }

  // A shard's first step. Returns the folder for all that it writes.
  std::filesystem::path begin_shard(const std::filesystem::path& out, Identity identity,
                                    const DeviceInfo& device, bool has_oclgrind = false);
  void finish_shard(bool has_gaps);

  // What --tasks says, but at most one task for each piece of work.
  int64_t tasks_for(int64_t pieces) const {
    return std::clamp<int64_t>(pieces, 1, options_.most_tasks);
  }

  // Waits for what an earlier run has left in Slurm's queue.
  void rejoin(const std::filesystem::path& out, Progress& progress);

  // The notes of a whole set of shards of this work: those that `sgemm merge` found, or Slurm's.
  // The array's words follow the command's own.
  std::vector<ShardNote> gather(JobArray array);

  // Rejoins and gathers, and then brings the shards' records into the records of `out`.
  struct Gathered {
    ShardNote first;
    std::set<std::string> new_keys;
  };
  Gathered gather_records(const std::filesystem::path& out, const JobArray& array,
                          Progress& progress);

 private:
  ShardingOptions options_;
  ShardNote note_;
  std::optional<SlurmRun> slurm_run_;
};

// The folders of all the shards that have ever written in `out`, and of these.
std::vector<std::filesystem::path> shard_folders(const std::filesystem::path& out,
                                                 const std::vector<ShardNote>& notes);

}  // namespace sgemm
