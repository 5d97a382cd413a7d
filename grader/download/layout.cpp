#include "download/layout.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/arithmetic.h"

namespace sgemm::grader {
namespace {

bool could_hold_kernel(const Entry& entry) {
  const FileName name(entry.path);
  return entry.kind != Entry::Kind::folder && entry.kind != Entry::Kind::escape &&
         (name.is_kernel() || name.is_archive());
}

bool could_be_submission(const Branch& branch) {
  return branch.is_folder() || could_hold_kernel(branch.top);
}

bool has_work(const Branch& branch) {
  return could_hold_kernel(branch.top) || std::ranges::any_of(branch.entries, could_hold_kernel);
}

// Student numbers such as kim_2021_12345_kernel.cl look like Canvas's names, but share the first
// number.
bool follows(Platform platform, const std::vector<Branch>& branches) {
  std::map<std::string, std::set<std::string>> names_by_number;
  int64_t lead = 0;
  for (const Branch& branch : branches) {
    const auto label = platform_label(platform, branch.name);
    if (label && (platform == Platform::moodle || !branch.is_folder())) {
      names_by_number[label->number].insert(label->name);
      lead++;
    } else if (!label && could_be_submission(branch)) {
      lead--;
    }
  }
  const auto shared = std::ranges::count_if(
      names_by_number, [](const auto& names) { return names.second.size() > 1; });
  return !names_by_number.empty() &&
         (platform == Platform::moodle ? lead >= 0
                                       : lead > 0 && 10 * shared < std::ssize(names_by_number));
}

Platform platform_of(const std::vector<Branch>& branches) {
  return follows(Platform::moodle, branches)   ? Platform::moodle
         : follows(Platform::canvas, branches) ? Platform::canvas
                                               : Platform::none;
}

// A kernel.cl at the top is the one student's, unless it is a skeleton among the students' own.
bool is_one_submission(const std::vector<Branch>& branches) {
  int usual = 0;
  int copies = 0;
  int archives = 0;
  for (const Branch& branch : branches) {
    const FileName name(branch.name);
    if (!branch.is_folder() && name.is_usual_kernel()) (name.copy == 0 ? usual : copies)++;
    if (!branch.is_folder() && name.is_archive()) archives++;
    for (const Entry& entry : branch.entries) {
      if (FileName(entry.path).is_usual_kernel() && !lies_aside(branch.name + "/" + entry.path))
        return false;
    }
  }
  return (usual > 0 || copies == 1) && archives < 2;
}

bool is_enrolled(const Branch& branch, const Sorting& sorting) {
  if (!sorting.is_enrolled) return false;
  for (const Platform platform : {Platform::moodle, Platform::canvas}) {
    const auto label = platform_label(platform, branch.name);
    if (label && sorting.is_enrolled(*label)) return true;
  }
  return sorting.is_enrolled(plain_label(branch.name, branch.is_folder()));
}

// A folder that is no student's, and that holds students, is a section.
std::vector<Branch> without_sections(std::vector<Branch> branches, const Sorting& sorting,
                                     int depth) {
  if (!sorting.is_enrolled || depth == 0) return branches;
  std::vector<Branch> found;
  for (Branch& branch : branches) {
    std::vector<Branch> inner;
    if (branch.is_folder() && !is_enrolled(branch, sorting))
      inner = without_sections(branches_of(branch.entries, branch.origin), sorting, depth - 1);
    const auto students = std::ranges::count_if(
        inner, [&](const Branch& child) { return is_enrolled(child, sorting); });
    if (students > 0 && 2 * students >= std::ranges::count_if(inner, could_be_submission)) {
      std::ranges::move(inner, std::back_inserter(found));
    } else {
      found.push_back(std::move(branch));
    }
  }
  return found;
}

std::optional<Listing> inside_of(const Branch& branch, const Listing& listing) {
  constexpr int64_t kLargestWrappedClass = 1024 * kMebibyte;
  if (branch.is_folder())
    return Listing{branch.name, branch.entries, listing.archive, branch.top.on_disk};
  if (branch.top.kind != Entry::Kind::file || !FileName(branch.name).is_archive())
    return std::nullopt;
  try {
    if (!listing.archive)
      return list_archive(branch.name, Archive::of_file(branch.top.on_disk),
                          4 * kLargestWrappedClass);
    if (branch.top.size > kLargestWrappedClass) return std::nullopt;
    std::string bytes;
    listing.archive->read(
        {{branch.top.index, [&](const Archive::Fetch& fetch) { bytes = fetch(); }}});
    return list_archive(branch.name, Archive::of_bytes(std::move(bytes)), 4 * kLargestWrappedClass);
  } catch (const ArchiveFault&) {
    return std::nullopt;  // it is then one student's, who is told why
  }
}

ClassLayout layout_within(Listing listing, const Sorting& sorting, int depth) {
  constexpr int kDeepestSection = 2;
  std::vector<Branch> branches = branches_of(listing.entries);
  const Platform platform = platform_of(branches);
  ClassLayout layout{std::move(listing), platform, std::move(branches)};
  if (platform != Platform::none) return layout;
  layout.is_class = !is_one_submission(layout.branches);
  if (!layout.is_class) return layout;
  const auto only = std::ranges::find_if(layout.branches, could_be_submission);
  if (depth > 0 && std::ranges::count_if(layout.branches, could_be_submission) == 1 &&
      !is_enrolled(*only, sorting)) {
    if (auto inside = inside_of(*only, layout.listing)) {
      ClassLayout inner = layout_within(std::move(*inside), sorting, depth - 1);
      if (inner.is_class &&
          (inner.platform != Platform::none || std::ranges::count_if(inner.branches, has_work) > 1))
        return inner;
    }
  }
  layout.branches = without_sections(std::move(layout.branches), sorting, kDeepestSection);
  layout.platform = platform_of(layout.branches);
  return layout;
}

}  // namespace

ClassLayout find_layout(Listing listing, const Sorting& sorting) {
  constexpr int kMostWrappers = 4;
  if (sorting.single) return {.listing = std::move(listing), .is_class = false};
  return layout_within(std::move(listing), sorting, kMostWrappers);
}

}  // namespace sgemm::grader
