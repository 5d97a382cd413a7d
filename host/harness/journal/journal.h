#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/json.h"

namespace sgemm {

constexpr int kJournalFormat = 2;
constexpr const char* kJournalFile = "journal.jsonl";

// The store of `tune`, `grade` and shards: a file of records, one JSON object a line, that is only
// ever added to. Each record has a "kind", and a "key" that names all that its outcomes depend on.
// Many processes may share it.
class Journal {
 public:
  // Only a shared one is locked. A cluster's file system may have no locks, so each shard has its
  // own.
  enum class Use { shared, own, read_only };

  // Creates the file if need be, or throws MachineError.
  explicit Journal(std::filesystem::path path, Use use = Use::shared);

  // Hands over the records that any process has added since the last call, in the present format.
  // Throws InputError for one of a later format.
  void read_new(const std::function<void(const Json&)>& take);

  // Those that are not JSON, such as one that a crash cut short, and those for which `take` threw.
  int64_t damaged_lines() const { return damaged_lines_; }

  // It is on the disk when this returns. Throws MachineError, and then leaves no part of it.
  void append(const std::string& kind, const std::string& key, const Json& fields);

  // Adds the whole lines of `others` that it lacks. Throws MachineError.
  void gather(const std::vector<std::filesystem::path>& others);

 private:
  void append_lines(std::string_view lines);

  std::filesystem::path path_;
  Descriptor file_;
  Descriptor lock_file_;  // the same file, or none
  int64_t read_bytes_ = 0;
  int64_t damaged_lines_ = 0;
};

// Throws InputError if another program's file is there.
void require_own_journal(const std::filesystem::path& journal);

}  // namespace sgemm
