#pragma once

#include <filesystem>
#include <optional>

#include "engine/manifest/manifest.h"
#include "harness/source/source.h"

namespace sgemm {

// Reads a kernel, and pastes in each #include "file" that is found beside the including file. So
// headers too may be in any encoding, -D reaches them, and no driver's cache can miss a change.
Source read_kernel_source(const std::filesystem::path& path);

// Where a kernel's files come from.
class SourceFiles {
 public:
  virtual ~SourceFiles() = default;
  // The file that an #include of `path` gets, if any.
  virtual std::optional<std::filesystem::path> find(const std::filesystem::path& path) const = 0;
  // The same for every path of one file.
  virtual std::filesystem::path identity(const std::filesystem::path& path) const { return path; }
  virtual std::string bytes(const std::filesystem::path& path) const = 0;
};

// The same from other files than the disk's. An #include that they do not find is left as it
// stands. Throws InputError once the files come to more than `most_bytes`.
Source read_kernel_source(const std::filesystem::path& path, const SourceFiles& files,
                          int64_t most_bytes);

// my.toml beside my.cl, or an empty manifest if there is none.
Manifest read_manifest_beside(const std::filesystem::path& kernel);

}  // namespace sgemm
