#pragma once

#include <memory>
#include <string>
#include <vector>

#include "intake/download/archive.h"

namespace sgemm::grader {

// All that a folder or an archive holds, but for junk files.
struct Listing {
  std::string name;  // as a submission would go by it
  std::vector<Entry> entries;
  std::shared_ptr<const Archive> archive;  // null for a folder
  std::filesystem::path folder;            // canonical; empty for an archive
  std::string guessed_encoding;            // of its name
};

// Passes over what `grade` has written, in `results` or in any other folder. Throws InputError.
Listing list_folder(const std::filesystem::path& folder, const std::filesystem::path& results,
                    const std::string& names_encoding, int depth);

// Of a whole class. Throws ArchiveFault.
Listing list_archive(const std::string& name, Archive archive, const std::string& names_encoding,
                     int64_t most_bytes = INT64_MAX);

// The bytes of one of its files. Throws InputError.
std::string read_entry(const Listing& listing, const Entry& entry, int64_t most_bytes);

// An entry at the top of a listing, with all that lies beneath it.
struct Branch {
  std::string origin;  // its path
  std::string name;
  Entry top;
  std::vector<Entry> entries;  // by their paths within it

  bool is_folder() const { return top.kind == Entry::Kind::folder; }
  // Of its name; empty if that rests on no guess.
  std::string guessed_encoding() const;
};

// In the order of their names. `above` is the path of what holds the entries, if that is not the
// top.
std::vector<Branch> branches_of(const std::vector<Entry>& entries, const std::string& above = "");

}  // namespace sgemm::grader
