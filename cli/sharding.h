#pragma once

#include "arguments.h"
#include "harness/cluster/slurm_run.h"

// What `grade`, `tune` and `bench` share when their work is spread over machines.
namespace sgemm {

std::vector<Option> cluster_options();

// Whether a command does its work itself, does one shard's, or puts together that of others.
class Sharding {
 public:
  // `merged` is from `sgemm merge`. `out` is needed only if the work is spread. Throws InputError.
  Sharding(std::string command, const Arguments& arguments, const Shards* merged);

  bool is_spread() const { return shard_ || gathers(); }
  const std::optional<Shard>& shard() const { return shard_; }
  bool gathers() const { return merged_ != nullptr || on_slurm(); }
  bool on_slurm() const { return arguments_.has("slurm"); }

  // A shard's first step. Returns the folder for all that it writes.
  std::filesystem::path begin_shard(const std::filesystem::path& out, Identity identity,
                                    const DeviceInfo& device, bool has_oclgrind = false);
  void finish_shard(bool has_gaps);

  // For as many pieces of work: what --tasks says, within that.
  int64_t tasks_for(int64_t pieces) const;
  // Waits for what an earlier run has left in Slurm's queue.
  void rejoin(const std::filesystem::path& out, Progress& progress);
  // The notes of a whole set of shards of this work: those that `sgemm merge` found, or Slurm's.
  // The array's words follow the command's own.
  Shards gather(JobArray array);

 private:
  std::string command_;
  const Arguments& arguments_;
  const Shards* merged_;
  std::optional<Shard> shard_;
  ShardNote note_;
  std::optional<SlurmRun> slurm_run_;
};

// The folders of all the shards that have ever written in `out`, and of these.
std::vector<std::filesystem::path> shard_folders(const std::filesystem::path& out,
                                                 const Shards& notes);

}  // namespace sgemm
