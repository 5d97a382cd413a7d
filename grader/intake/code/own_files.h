#pragma once

#include <vector>

#include "base/error.h"
#include "base/status.h"
#include "harness/input/kernel_file.h"
#include "intake/download/submission.h"

namespace sgemm::grader {

// A submission's files, and nothing else, for reading source code.
class OwnFiles : public SourceFiles {
 public:
  // An #include of one of `withheld` finds nothing. The submission must outlive it.
  explicit OwnFiles(const Submission& submission, std::vector<std::string> withheld = {})
      : submission_(submission), withheld_(std::move(withheld)) {}

  // In any letter case. A later upload of the file may have a number added to its name.
  std::optional<std::filesystem::path> find(const std::filesystem::path& path) const override;

  // Throws a `refused` KernelFault for a link that leads out, and MachineError if it cannot be
  // read.
  std::string bytes(const std::filesystem::path& path) const override;
  static std::string bytes_of(const SubmittedFile& file);
  static std::optional<std::string> readable_bytes(const SubmittedFile& file) {
    return result_of<KernelFault>([&] { return bytes_of(file); });
  }

  // With its includes pasted in, and its files named from `folder`. Throws like bytes().
  Source source(const std::string& path, const std::filesystem::path& folder,
                int64_t most_bytes) const;

  std::vector<const SubmittedFile*> all(bool (FileName::*is_wanted)() const) const;

 private:
  std::optional<SubmittedFile> at(const std::filesystem::path& path) const;

  const Submission& submission_;
  std::vector<std::string> withheld_;
};

}  // namespace sgemm::grader
