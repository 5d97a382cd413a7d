#pragma once

#include <filesystem>
#include <optional>

#include "base/descriptor.h"
#include "base/file_lock.h"
#include "base/progress.h"
#include "check/record.h"

namespace sgemm::grader {

// A folder with a JSON file for each record, named by the digest of all that decides it. One grader
// uses it at a time.
class RecordStore {
 public:
  // Waits for any other grader. Throws MachineError.
  RecordStore(std::filesystem::path folder, Progress& progress);
  // For a shard, which takes no lock. It also finds the records of `whole`, and leaves them as they
  // are.
  RecordStore(std::filesystem::path folder, std::filesystem::path whole, Progress& progress);

  // A damaged file is passed over with a warning. Throws InputError for one of a later format.
  std::optional<Record> load(const std::string& key) const;
  std::vector<Baseline> load_baselines(const std::string& key) const;

  // Atomically. Any thread may call them. Throws MachineError.
  void save(const std::string& key, const Record& record) const;
  void save(const std::string& key, const std::vector<Baseline>& baselines) const;

 private:
  template <class Value>
  std::optional<Value> read(const std::string& key, const char* kind) const;

  std::filesystem::path folder_;
  std::filesystem::path whole_;
  Progress& progress_;
  Descriptor lock_file_;
  std::optional<FileLock> lock_;
};

// The file of overrides that a folder of records was last given; empty if none. Throws InputError
// if it is gone.
std::filesystem::path remembered_overrides(const std::filesystem::path& folder);
void remember_overrides(const std::filesystem::path& folder, const std::filesystem::path& file);

}  // namespace sgemm::grader
