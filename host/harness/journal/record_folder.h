#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "base/progress.h"
#include "harness/journal/journal.h"

namespace sgemm {

// The latest record of each key in a folder's journal, for `grade` and the shards of `bench`. It
// also takes in the files that format 1 kept there, and leaves them as they are.
class RecordFolder {
 public:
  // A shard names the folder of the `whole` work too, which it only reads. Throws MachineError, or
  // InputError for a record of a later format.
  RecordFolder(const std::filesystem::path& folder, Progress& progress,
               const std::filesystem::path& whole = {});

  // Nothing if it is absent or damaged.
  template <class Value>
  std::optional<Value> find(const std::string& key) const {
    std::optional<Value> value;
    read(key, [&](const Json& json) { value = json.get<Value>(); });
    return value;
  }

  // Any thread may call it. Throws MachineError.
  void save(const std::string& kind, const std::string& key, const Json& value);

  // Copies the records of another folder that it lacks, or has older ones of. Returns their keys.
  std::set<std::string> gather(const std::filesystem::path& other);

 private:
  struct Latest {
    std::string kind;
    int64_t time_us = 0;  // which orders the records that different machines have made
    std::string value;    // as JSON
  };
  using Index = std::map<std::string, Latest>;

  void index_folder(const std::filesystem::path& folder, Index& index) const;
  void read(const std::string& key, const std::function<void(const Json&)>& take) const;
  void add(const std::string& key, const Latest& latest);

  Progress& progress_;
  Journal journal_;
  mutable std::mutex mutex_;
  Index index_;
};

}  // namespace sgemm
