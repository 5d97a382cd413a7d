#include "intake/code/choosing.h"

#include <algorithm>
#include <array>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm::grader {
namespace {

enum Criterion { kPreferred, kUpload, kInPlace, kShallow, kCopy, kModified, kCriteria };

std::array<int64_t, kCriteria> rank_of(const SubmittedFile& file, const Preference& first) {
  const std::string& path = file.entry.path;
  return {first.holds(file) ? 1 : 0,      file.upload,         is_in_backup_folder(path) ? 0 : 1,
          -std::ranges::count(path, '/'), FileName(path).copy, file.entry.modified};
}

Criterion deciding_criterion(const SubmittedFile& taken, const SubmittedFile& other,
                             const Preference& first) {
  const auto own = rank_of(taken, first);
  return Criterion(std::ranges::mismatch(own, rank_of(other, first)).in1 - own.begin());
}

bool same_content(const SubmittedFile& a, const SubmittedFile& b) {
  const auto bytes = OwnFiles::readable_bytes(a);
  return bytes && bytes == OwnFiles::readable_bytes(b);
}

bool is_newer(const SubmittedFile& file, const SubmittedFile& other) {
  constexpr int64_t kZipClockSeconds = 2;
  return file.upload != other.upload
             ? file.upload > other.upload
             : file.entry.modified > other.entry.modified + kZipClockSeconds;
}

// Two uploads may hold two assignments, unless one is a version of the other or a bare file.
bool replaces_upload(const SubmittedFile& later, const SubmittedFile& earlier) {
  const std::vector<std::string> a = split(later.entry.path, '/');
  const std::vector<std::string> b = split(earlier.entry.path, '/');
  return a.size() == 1 || b.size() == 1 || FileName(a[0]).stem == FileName(b[0]).stem;
}

// Whether `other` is plainly not the file that the student meant.
bool is_ruled_out(const SubmittedFile& other, const SubmittedFile& taken, const Preference& first,
                  Platform platform) {
  const Criterion criterion = deciding_criterion(taken, other, first);
  const bool are_versions = taken.name().stem == other.name().stem;
  const bool are_neighbours = taken.folder() == other.folder();
  if (other.upload > taken.upload) return false;
  if (other.upload < taken.upload) {
    return (criterion == kPreferred || (are_versions && platform != Platform::none)) &&
           replaces_upload(taken, other);
  }
  // A backup is made after its original, so its time says nothing.
  if (!is_in_backup_folder(taken.entry.path) &&
      is_in_plain_backup_folder(other.entry.path, !is_newer(other, taken)))
    return true;
  if (criterion == kPreferred && first.is_of_place && !are_neighbours) return true;
  if (is_newer(other, taken)) return false;
  if (criterion == kPreferred) return are_neighbours || is_newer(taken, other);
  if (criterion == kInPlace) return is_newer(taken, other);
  return criterion == kCopy && are_versions && are_neighbours;
}

}  // namespace

Choice choose_file(std::vector<const SubmittedFile*> files, const std::string& what,
                   const Preference& first, const Submission& submission) {
  std::ranges::stable_sort(files, std::greater(),
                           [&](const SubmittedFile* file) { return rank_of(*file, first); });
  const SubmittedFile& taken = *files.front();
  if (files.size() == 1) return {&taken};
  const std::string opening =
      formatted("of {} files that could be {}, {} was taken", files.size(), what, taken.entry.path);
  std::erase_if(files, [&](const SubmittedFile* file) {
    return file == &taken || same_content(taken, *file);
  });
  if (files.empty()) return {&taken, opening + ": they all have the same content"};

  const auto candidate = std::ranges::find_if(files, [&](const SubmittedFile* file) {
    return !is_ruled_out(*file, taken, first, submission.platform);
  });
  const bool doubtful = candidate != files.end();
  const SubmittedFile& other = *(doubtful ? *candidate : files.front());
  const auto runner_up = std::ranges::find_if(files, [&](const SubmittedFile* file) {
    return !first.holds(*file) && !is_in_backup_folder(file->entry.path);
  });
  const std::array<std::string, kCriteria + 1> reasons = {
      first.reason,
      "the first was handed in later",
      "the other lies in a folder for backups or starter code",
      "the first lies nearer the top folder",
      "the name of the first marks it as the later copy",
      "the first was changed later",
      "nothing tells them apart, so the first in the listing was used"};
  return {&taken,
          formatted("{} rather than {}: {}{}", opening, other.entry.path,
                    reasons.at(deciding_criterion(taken, other, first)),
                    doubtful && is_newer(other, taken) ? ", but the other is newer" : ""),
          doubtful, runner_up == files.end() ? "" : (*runner_up)->entry.path};
}

}  // namespace sgemm::grader
