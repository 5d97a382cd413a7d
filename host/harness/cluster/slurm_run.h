#pragma once

#include <functional>

#include "base/progress.h"
#include "harness/cluster/shard_note.h"
#include "harness/cluster/slurm.h"

namespace sgemm {

// One array of shards.
struct JobArray {
  std::string stage;  // see shard_folder
  int64_t tasks = 1;
  Identity identity;
  std::vector<std::string> words;  // the arguments after the command's name, except --shard
  bool redoes_all = false;
};

// The work for one --out on a Slurm cluster. All that it knows is in that folder and in Slurm's
// queue, so the same command can take it up at any point.
class SlurmRun {
 public:
  // Waits for any tasks that an earlier run has left in the queue. Ctrl-C in any wait leaves them
  // there, says so, and ends the process.
  SlurmRun(std::string command, const std::filesystem::path& out,
           std::vector<std::string> sbatch_options, Progress& progress);

  // Runs those of the shards that are not done, and returns the notes of all. Throws a MachineError
  // that says what became of any that did not finish.
  std::vector<ShardNote> run(const JobArray& array);

 private:
  std::filesystem::path folder_of(const JobArray& array, int64_t number) const;
  std::vector<ShardNote> finished_notes(const JobArray& array) const;
  std::filesystem::path write_script(const JobArray& array) const;
  // `all_done` is for a job that has just been submitted.
  std::vector<TaskState> wait_for(const std::string& job, std::function<bool()> all_done);
  [[noreturn]] void leave(const std::vector<TaskState>& tasks);
  std::string describe_log(const JobArray& array, int64_t number) const;

  std::string command_;
  std::filesystem::path out_;
  Slurm slurm_;
  Progress& progress_;
};

}  // namespace sgemm
