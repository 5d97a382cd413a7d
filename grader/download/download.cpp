#include "download/download.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "download/layout.h"
#include "download/unpacking.h"
#include "names/names.h"

namespace sgemm::grader {
namespace {

namespace fs = std::filesystem;

void add_files(Submission& submission, const std::vector<Entry>& entries, const std::string& above,
               const HandedFile& like) {
  for (const Entry& entry : entries) {
    if (entry.kind == Entry::Kind::unreadable)
      submission.unreadable = "cannot read the folder " + quote(above + entry.path);
    if (entry.kind == Entry::Kind::folder || entry.kind == Entry::Kind::unreadable) continue;
    HandedFile& file = submission.files.emplace_back(like);
    file.entry = entry;
    file.entry.path.insert(0, above);
  }
}

Submission whole_listing(const Listing& listing) {
  const std::string name = listing.name.empty() ? "kernel" : listing.name;
  Submission submission{.id = name, .name = name, .origins = {name}};
  add_files(submission, listing.entries, "", {.fence = listing.folder});
  return submission;
}

Submission lone_kernel(const fs::path& path) {
  const fs::path file = fs::canonical(path);
  Listing listing = list_folder(file.parent_path(), {}, 1);
  std::erase_if(listing.entries, [&](const Entry& entry) {
    return entry.on_disk == file || !FileName(entry.path).is_source();
  });
  listing.entries.push_back({composed(file.filename().native()), Entry::Kind::file, 0, 0, file});
  if (!FileName(file.native()).is_usual_kernel()) listing.name = composed(file.stem().native());
  Submission submission = whole_listing(listing);
  submission.chosen = listing.entries.back().path;
  return submission;
}

Submission of_branch(const Branch& branch, const Label& label) {
  Submission submission{label.name, label.name, label.platform, label.number, {branch.origin}};
  const HandedFile like{.fence = branch.is_folder() ? branch.top.on_disk : "",
                        .upload = label.upload,
                        .late = label.late};
  if (branch.is_folder()) {
    add_files(submission, branch.entries, label.file.empty() ? "" : label.file + "/", like);
  } else if (branch.top.kind == Entry::Kind::link && !FileName(branch.name).is_source()) {
    submission.refusals.emplace_back(
        "the submission is a symbolic link; put the files themselves in its place");
  } else {
    Entry entry = branch.top;
    entry.path = label.file.empty() ? branch.name : label.file;
    add_files(submission, {entry}, "", like);
  }
  return submission;
}

// A platform's entries go together by its number, and others by their name: ann.cl with ann.toml.
Download sort_branches(const ClassLayout& layout) {
  Download download{layout.platform};
  std::map<std::string, size_t> places;
  std::vector<std::pair<const Branch*, Label>> companions;
  const auto key_of = [](const Branch& branch, const Label& label) {
    const std::string section = branch.origin.substr(0, branch.origin.size() - branch.name.size());
    return label.platform == Platform::none ? section + label.name : "/" + label.number;
  };
  for (const Branch& branch : layout.branches) {
    const auto given = layout.platform == Platform::none
                           ? std::nullopt
                           : platform_label(layout.platform, branch.name);
    const FileName name(branch.name);
    const bool is_link = branch.top.kind == Entry::Kind::link && !name.is_source();
    const Label label = given.value_or(
        plain_label(branch.name, branch.is_folder() || (is_link && !name.is_archive())));
    if (branch.top.kind == Entry::Kind::escape) {
      download.strays.push_back({branch.origin, "its path leads out of the download"});
    } else if (!given && !branch.is_folder() && !is_link && !name.is_kernel() &&
               !name.is_archive()) {
      companions.emplace_back(&branch, label);
    } else if (const auto [place, is_new] =
                   places.emplace(key_of(branch, label), download.submissions.size());
               is_new) {
      download.submissions.push_back(of_branch(branch, label));
    } else {
      merge_into(download.submissions[place->second], of_branch(branch, label));
    }
  }
  for (const auto& [branch, label] : companions) {
    if (const auto place = places.find(key_of(*branch, label)); place != places.end()) {
      merge_into(download.submissions[place->second], of_branch(*branch, label));
    } else {
      download.strays.push_back({branch->origin, "it is no folder, archive or .cl file"});
    }
  }
  return download;
}

// Returns whether it has such a folder.
bool keep_to_folder(Submission& submission, const std::string& folder) {
  const std::string part =
      "/" + lowercase(composed(fs::path(folder + "/").lexically_normal().native()));
  const auto lies_elsewhere = [&](const HandedFile& file) {
    return !contains("/" + lowercase(file.entry.path), part);
  };
  submission.folder = folder;
  // Headers may lie anywhere.
  std::erase_if(submission.files, [&](const HandedFile& file) {
    const FileName name(file.entry.path);
    return lies_elsewhere(file) && (name.is_kernel() || name.is_host_code());
  });
  return !std::ranges::all_of(submission.files, lies_elsewhere);
}

Listing list_path(const fs::path& path, const fs::path& results) {
  constexpr int kDeepest = 12;
  std::error_code error;
  const fs::path top = fs::canonical(path, error);
  if (error || access(top.c_str(), R_OK) != 0) {
    throw InputError(
        formatted("cannot read {}: {}; give a folder or an archive of submissions, or one .cl file",
                  quote(path.string()), error ? error.message() : last_system_error()));
  }
  if (fs::is_regular_file(top, error)) return list_archive(path.filename(), Archive::of_file(top));
  if (!fs::is_directory(top, error))
    throw InputError(quote(path.string()) +
                     " is no folder or ordinary file; save it as a file first");
  fs::path output = results.empty() ? results : fs::weakly_canonical(fs::absolute(results), error);
  if (!output.has_filename()) output = output.parent_path();
  if (!output.empty() && lies_within(top, output))
    throw InputError("--out must not be the folder of the submissions, or one above it");
  return list_folder(top, output, kDeepest);
}

}  // namespace

Download read_download(const fs::path& path, const Sorting& sorting) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored) && FileName(path.native()).is_kernel())
    return {.submissions = {lone_kernel(path)}};
  Download download;
  try {
    const ClassLayout layout = find_layout(list_path(path, sorting.results), sorting);
    download = layout.is_class ? sort_branches(layout)
                               : Download{.submissions = {whole_listing(layout.listing)}};
    unpack(download.submissions, layout.listing.archive.get());
  } catch (const ArchiveFault& fault) {
    throw InputError(formatted("{} {}", quote(path.string()), fault.what()));
  }
  if (download.submissions.empty())
    throw InputError(quote(path.string()) +
                     " holds no submission; each is a folder or an archive with a kernel.cl in it, "
                     "or a .cl file");
  bool has_folder = sorting.folder.empty();
  for (Submission& submission : download.submissions) {
    if (!sorting.folder.empty()) has_folder |= keep_to_folder(submission, sorting.folder);
  }
  if (!has_folder)
    throw InputError(
        formatted("--folder names {}, and no submission has such a folder", quote(sorting.folder)));
  tell_apart(download.submissions);
  return download;
}

void tell_apart(std::vector<Submission>& submissions) {
  std::map<std::string, int> counts;
  for (const Submission& submission : submissions) counts[submission.id]++;
  std::map<std::string, int> seen;
  for (Submission& submission : submissions) {
    if (counts[submission.id] == 1) continue;
    const std::string place = std::to_string(++seen[submission.id]);
    submission.id += "_" + (submission.number.empty() ? place : submission.number);
  }
  std::ranges::stable_sort(submissions, {}, &Submission::id);
}

void merge_into(Submission& whole, Submission part) {
  // The folders of two uploads may well hold the same names.
  const bool keeps_apart = part.platform == Platform::none && part.origins.size() == 1;
  for (HandedFile& file : part.files) {
    if (keeps_apart &&
        !part.origins[0].ends_with(file.entry.path.substr(0, file.entry.path.find('/'))))
      file.entry.path.insert(0, part.origins[0] + "/");
    whole.files.push_back(std::move(file));
  }
  std::ranges::move(part.origins, std::back_inserter(whole.origins));
  std::ranges::move(part.refusals, std::back_inserter(whole.refusals));
  std::ranges::move(part.review, std::back_inserter(whole.review));
  whole.unreadable += part.unreadable;
}

}  // namespace sgemm::grader
