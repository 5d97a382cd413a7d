#include "intake/code/choosing.h"

#include <algorithm>
#include <array>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm::grader {
namespace {

enum Ground { kPreferred, kUpload, kInPlace, kShallow, kCopy, kModified, kGrounds };

std::array<int64_t, kGrounds> standing_of(const HandedFile& file, const Preference& first) {
  const std::string& path = file.entry.path;
  return {first.holds(file) ? 1 : 0,      file.upload,         lies_aside(path) ? 0 : 1,
          -std::ranges::count(path, '/'), FileName(path).copy, file.entry.modified};
}

Ground ground_for(const HandedFile& taken, const HandedFile& other, const Preference& first) {
  const auto own = standing_of(taken, first);
  return Ground(std::ranges::mismatch(own, standing_of(other, first)).in1 - own.begin());
}

bool same_content(const HandedFile& a, const HandedFile& b) {
  const auto bytes = OwnFiles::readable_bytes(a);
  return bytes && bytes == OwnFiles::readable_bytes(b);
}

bool is_newer(const HandedFile& file, const HandedFile& other) {
  constexpr int64_t kZipClockSeconds = 2;
  return file.upload != other.upload
             ? file.upload > other.upload
             : file.entry.modified > other.entry.modified + kZipClockSeconds;
}

// Two uploads may hold two assignments, unless one is a version of the other or a bare file.
bool replaces_upload(const HandedFile& later, const HandedFile& earlier) {
  const std::vector<std::string> a = split(later.entry.path, '/');
  const std::vector<std::string> b = split(earlier.entry.path, '/');
  return a.size() == 1 || b.size() == 1 || FileName(a[0]).stem == FileName(b[0]).stem;
}

// Whether `other` is plainly not the file that the student meant.
bool is_ruled_out(const HandedFile& other, const HandedFile& taken, const Preference& first,
                  Platform platform) {
  const std::filesystem::path own = taken.entry.path;
  const std::filesystem::path rival = other.entry.path;
  const Ground ground = ground_for(taken, other, first);
  const bool are_versions = FileName(own.native()).stem == FileName(rival.native()).stem;
  const bool are_neighbours = own.parent_path() == rival.parent_path();
  if (other.upload > taken.upload) return false;
  if (other.upload < taken.upload) {
    return (ground == kPreferred || (are_versions && platform != Platform::none)) &&
           replaces_upload(taken, other);
  }
  // A backup is made after its original, so its time says nothing.
  if (!lies_aside(own.native()) && lies_plainly_aside(rival.native(), !is_newer(other, taken)))
    return true;
  if (ground == kPreferred && first.is_of_place && !are_neighbours) return true;
  if (is_newer(other, taken)) return false;
  if (ground == kPreferred) return are_neighbours || is_newer(taken, other);
  if (ground == kInPlace) return is_newer(taken, other);
  return ground == kCopy && are_versions && are_neighbours;
}

}  // namespace

Choice choose_file(std::vector<const HandedFile*> files, const std::string& what,
                   const Preference& first, const Submission& submission) {
  std::ranges::stable_sort(files, std::greater(),
                           [&](const HandedFile* file) { return standing_of(*file, first); });
  const HandedFile& taken = *files.front();
  if (files.size() == 1) return {&taken};
  const std::string opening =
      formatted("of {} files that could be {}, {} was taken", files.size(), what, taken.entry.path);
  std::erase_if(
      files, [&](const HandedFile* file) { return file == &taken || same_content(taken, *file); });
  if (files.empty()) return {&taken, opening + ": they all have the same content"};

  const auto candidate = std::ranges::find_if(files, [&](const HandedFile* file) {
    return !is_ruled_out(*file, taken, first, submission.platform);
  });
  const bool doubtful = candidate != files.end();
  const HandedFile& other = *(doubtful ? *candidate : files.front());
  const auto runner_up = std::ranges::find_if(files, [&](const HandedFile* file) {
    return !first.holds(*file) && !lies_aside(file->entry.path);
  });
  const std::array<std::string, kGrounds + 1> reasons = {
      first.reason,
      "the first was handed in later",
      "the other lies in a folder for backups or starter code",
      "the first lies nearer the top folder",
      "the name of the first marks it as the later copy",
      "the first was changed later",
      "nothing tells them apart, so the first in the listing was used"};
  return {&taken,
          formatted("{} rather than {}: {}{}", opening, other.entry.path,
                    reasons.at(ground_for(taken, other, first)),
                    doubtful && is_newer(other, taken) ? ", but the other is newer" : ""),
          doubtful, runner_up == files.end() ? "" : (*runner_up)->entry.path};
}

}  // namespace sgemm::grader
