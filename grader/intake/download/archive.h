#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "intake/download/entry.h"

namespace sgemm::grader {

// Why an archive, or a file in it, cannot be used. It follows the archive's name in a message.
struct ArchiveFault : InputError {
  using InputError::InputError;
};

// Reads zip, 7z, RAR, and tar with any usual compression. Nothing of one is ever written to disk.
class Archive {
 public:
  static Archive of_file(std::filesystem::path path) { return {std::move(path), ""}; }
  static Archive of_bytes(std::string bytes) { return {{}, std::move(bytes)}; }

  // Leaves out junk files. `admit` is given each entry's size first, and may throw to end the
  // listing early. Throws ArchiveFault.
  std::vector<Entry> list(const std::string& names_encoding,
                          const std::function<void(int64_t)>& admit) const;

  // Returns an entry's bytes. Throws ArchiveFault if it is damaged, or longer than was listed.
  using Fetch = std::function<std::string()>;
  // Calls each reader at the entry that has its index. Throws ArchiveFault.
  void read(const std::map<size_t, std::function<void(const Fetch&)>>& readers) const;

 private:
  Archive(std::filesystem::path path, std::string bytes)
      : path_(std::move(path)), bytes_(std::move(bytes)) {}

  std::filesystem::path path_;
  std::string bytes_;
};

// Turns the paths that are not UTF-8 into that. Their encoding is guessed unless they are all in
// `names_encoding`, which may be empty.
void decode_paths(std::span<Entry> entries, const std::string& names_encoding);

struct Packed {
  std::string path;
  std::string bytes;
  bool executable = false;
};

// The bytes of a zip. Throws MachineError.
std::string make_zip(const std::vector<Packed>& files);

}  // namespace sgemm::grader
