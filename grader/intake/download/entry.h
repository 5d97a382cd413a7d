#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace sgemm::grader {

// Something in a folder or an archive, at any depth.
struct Entry {
  enum class Kind {
    file,
    folder,
    link,
    special,     // a pipe or a device
    escape,      // its path is absolute, or climbs with ..
    unreadable,  // a folder on disk
    unlisted,    // a folder on disk that lies too deep
  };

  std::string path;  // in composed UTF-8, with / between its parts
  Kind kind = Kind::file;
  int64_t size = 0;
  int64_t modified = 0;           // in seconds
  std::filesystem::path on_disk;  // empty if it is in an archive
  size_t index = 0;               // its position in that archive
  std::string guessed_encoding;   // of its name, if that is not UTF-8 and none was given
};

}  // namespace sgemm::grader
