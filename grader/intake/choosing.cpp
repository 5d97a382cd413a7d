#include "intake/choosing.h"

#include <algorithm>
#include <array>

#include "core/format.h"
#include "core/status.h"

namespace sgemm::grader {
namespace {

enum Ground { kPreferred, kUpload, kInPlace, kShallow, kCopy, kModified, kGrounds };

std::array<int64_t, kGrounds> standing_of(const HandedFile& file, const Preference& first) {
  const std::string& path = file.entry.path;
  return {first.holds(file) ? 1 : 0,      file.upload,         lies_aside(path) ? 0 : 1,
          -std::ranges::count(path, '/'), FileName(path).copy, file.entry.modified};
}

bool same_content(const HandedFile& a, const HandedFile& b) {
  try {
    return OwnFiles::bytes_of(a) == OwnFiles::bytes_of(b);
  } catch (const KernelFault&) {
    return false;
  }
}

}  // namespace

Choice choose_file(std::vector<const HandedFile*> files, const std::string& what,
                   const Preference& first, const Submission& submission) {
  constexpr int64_t kZipClockSeconds = 2;
  std::ranges::stable_sort(files, std::greater(),
                           [&](const HandedFile* file) { return standing_of(*file, first); });
  const HandedFile& taken = *files.front();
  if (files.size() == 1) return {&taken};
  const std::string opening =
      formatted("Of {} files that could be {}, {} was taken", files.size(), what, taken.entry.path);
  const auto rival = std::find_if(files.begin() + 1, files.end(), [&](const HandedFile* file) {
    return !same_content(taken, *file);
  });
  if (rival == files.end()) return {&taken, opening + ": they are the same."};

  const HandedFile& other = **rival;
  const auto own = standing_of(taken, first);
  const auto ground =
      Ground(std::ranges::mismatch(own, standing_of(other, first)).in1 - own.begin());
  const std::array<std::string, kGrounds + 1> reasons = {
      first.reason,
      "it was handed in later",
      "the other lies in a folder for old or given files",
      "it lies higher up",
      "its name marks it as the later copy",
      "it was changed later",
      "nothing tells them apart, and it comes first"};
  const bool is_older = taken.entry.modified + kZipClockSeconds < other.entry.modified;
  const bool are_versions = FileName(taken.entry.path).stem == FileName(other.entry.path).stem;
  const bool doubtful =
      ground >= kModified || (ground != kPreferred && ground != kInPlace && !are_versions) ||
      (ground == kCopy && is_older) || (ground == kUpload && submission.platform == Platform::none);
  return {&taken, formatted("{} before {}: {}.", opening, other.entry.path, reasons.at(ground)),
          doubtful};
}

}  // namespace sgemm::grader
