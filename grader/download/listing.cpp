#include "download/listing.h"

#include <sys/stat.h>

#include <algorithm>

#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "download/file_names.h"
#include "io/text.h"
#include "names/names.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostClassEntries = 1'000'000;
constexpr const char* kTooManyEntries =
    "holds more than a million files; give only the submissions";

// `unzip` leaves the names of an old zip as they were.
std::string decoded_name(const std::string& name) {
  return composed(is_utf8(name) ? name : recode(name, encoding_of_names(name)).value_or(name));
}

bool holds_results(const fs::path& folder) {
  return access((folder / "records/.lock").c_str(), F_OK) == 0;
}

void walk(const fs::path& folder, const std::string& above, const fs::path& results, int depth,
          std::vector<Entry>& entries) {
  std::error_code error;
  for (fs::directory_iterator next(folder, error); !error && next != end(next);
       next.increment(error)) {
    const fs::path& path = next->path();
    struct stat status {};
    if (is_litter(path.filename().native()) || path == results || lstat(path.c_str(), &status) != 0)
      continue;
    const auto kind = S_ISDIR(status.st_mode)   ? Entry::Kind::folder
                      : S_ISLNK(status.st_mode) ? Entry::Kind::link
                      : S_ISREG(status.st_mode) ? Entry::Kind::file
                                                : Entry::Kind::special;
    if (kind == Entry::Kind::folder && holds_results(path)) continue;
    const std::string name = above + decoded_name(path.filename());
    entries.push_back({name, kind, status.st_size, status.st_mtime, path});
    if (kind != Entry::Kind::folder || depth == 1 || entries.size() > kMostClassEntries) continue;
    if (access(path.c_str(), R_OK | X_OK) != 0)
      entries.push_back({name + "/.", Entry::Kind::unreadable});
    walk(path, name + "/", results, depth - 1, entries);
  }
}

}  // namespace

Listing list_folder(const fs::path& folder, const fs::path& results, int depth) {
  Listing listing{.name = decoded_name(folder.filename()), .folder = folder};
  walk(folder, "", results, depth, listing.entries);
  if (listing.entries.size() > kMostClassEntries)
    throw InputError(formatted("{} {}", quote(folder.string()), kTooManyEntries));
  std::ranges::sort(listing.entries, {}, &Entry::path);
  return listing;
}

Listing list_archive(const std::string& name, Archive archive, int64_t most_bytes) {
  Listing listing{.name = plain_label(decoded_name(name), false).name,
                  .archive = std::make_shared<Archive>(std::move(archive))};
  size_t count = 0;
  listing.entries = listing.archive->list([&](int64_t size) {
    if ((most_bytes -= size) < 0) throw ArchiveFault("is too large");
    if (++count > kMostClassEntries) throw ArchiveFault(kTooManyEntries);
  });
  std::erase_if(listing.entries, [](const Entry& entry) {
    return entry.kind != Entry::Kind::escape && is_litter(entry.path);
  });
  return listing;
}

std::vector<Branch> branches_of(const std::vector<Entry>& entries, const std::string& above) {
  std::map<std::string, Branch> by_name;
  for (Entry entry : entries) {
    // What leaves at once lies in no branch but its own.
    const bool leaves = entry.kind == Entry::Kind::escape &&
                        (entry.path.starts_with('/') || entry.path.starts_with("..") ||
                         entry.path.substr(1, 2) == ":/");
    const size_t slash = leaves ? std::string::npos : entry.path.find('/');
    const std::string name = entry.path.substr(0, slash);
    const std::string path = above.empty() ? name : formatted("{}/{}", above, name);
    Branch& branch =
        by_name.try_emplace(name, Branch{path, name, {name, Entry::Kind::folder}}).first->second;
    if (slash == std::string::npos) {
      branch.top = entry;
    } else {
      entry.path.erase(0, slash + 1);
      branch.entries.push_back(std::move(entry));
    }
  }
  std::vector<Branch> branches;
  branches.reserve(by_name.size());
  for (auto& [name, branch] : by_name) branches.push_back(std::move(branch));
  return branches;
}

}  // namespace sgemm::grader
