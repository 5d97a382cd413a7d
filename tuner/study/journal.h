#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "study/records.h"

namespace sgemm {

// A file of records, one JSON object a line, that is only ever added to. Many studies and many
// processes may share it; this object sees the records of one study.
class Journal {
 public:
  // Only a shared one is locked. A cluster's file system may have no locks, so each shard has its
  // own.
  enum class Use { shared, own, read_only };

  // `timeout` is the user's limit, if any: a timeout under another one is not an outcome to keep.
  // Creates the file if need be, or throws MachineError.
  Journal(std::filesystem::path path, std::string study, std::optional<double> timeout,
          Use use = Use::shared);

  // The records that have been added since the last call, by any process. Throws InputError for a
  // journal of a later format.
  std::vector<Record> read_new();
  // Lines that it had to pass over, such as one that a crash cut short.
  int64_t damaged_lines() const { return damaged_lines_; }

  // It is on the disk when this returns. Throws MachineError, and then leaves no part of it.
  void append(const Record& record);

 private:
  std::optional<Record> parse(std::string_view text);

  std::filesystem::path path_;
  std::string study_;
  std::optional<double> timeout_;
  Descriptor file_;
  Descriptor lock_file_;  // the same file, or none
  int64_t read_bytes_ = 0;
  int64_t damaged_lines_ = 0;
};

// Adds the whole lines of `others` that the journal lacks. Throws MachineError.
void gather_into_journal(const std::filesystem::path& journal,
                         const std::vector<std::filesystem::path>& others);

// Throws InputError if another program's file is there.
void require_own_journal(const std::filesystem::path& journal);

}  // namespace sgemm
