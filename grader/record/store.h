#pragma once

#include <filesystem>
#include <optional>

#include "core/descriptor.h"
#include "core/file_lock.h"
#include "record/record.h"
#include "trial/progress.h"

namespace sgemm::grader {

// A folder with a JSON file for each record, named by the digest of all that decides it. One grader
// uses it at a time.
class Store {
 public:
  // Waits for any other grader. Throws MachineError.
  Store(std::filesystem::path folder, Progress& progress);
  // For a shard, which takes no lock. It also finds the records of `whole`, and leaves them as they
  // are.
  Store(std::filesystem::path folder, std::filesystem::path whole, Progress& progress);

  // A damaged file is passed over with a warning. Throws InputError for one of a later format.
  std::optional<Record> load(const std::string& key) const;
  std::vector<Yardstick> load_yardsticks(const std::string& key) const;

  // Atomically. Any thread may call them. Throws MachineError.
  void save(const std::string& key, const Record& record) const;
  void save(const std::string& key, const std::vector<Yardstick>& yardsticks) const;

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
