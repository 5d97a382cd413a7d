#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sgemm {

// "it's" as 'it'\''s', which a shell takes as text.
std::string shell_quoted(std::string_view text);

// What a user would type to cancel these jobs.
std::string cancel_command(const std::string& jobs);

// What Slurm says of a task of an array.
struct TaskState {
  std::string job;
  int64_t number = 0;
  std::string state;  // "RUNNING"
  std::string reason;

  bool is_waiting() const;
  bool has_ended() const;
};

// The user's job arrays of one name, through sbatch and squeue. Each method throws MachineError.
class Slurm {
 public:
  // `options` go to sbatch as they are.
  Slurm(std::string name, std::vector<std::string> options);

  // Returns the job's id. Throws InputError if sbatch refuses the options.
  std::string submit(const std::filesystem::path& script,
                     const std::vector<int64_t>& numbers) const;

  // Of all its arrays, for as long as Slurm remembers them.
  std::vector<TaskState> tasks() const;

 private:
  std::string name_;
  std::vector<std::string> options_;
};

// "1-3,7"
std::string number_ranges(const std::vector<int64_t>& ascending);

}  // namespace sgemm
