#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "intake/download/submission.h"

namespace sgemm::grader {

struct DownloadOptions {
  std::filesystem::path results;  // passed over if it lies within
  bool single = false;            // it is one submission, whatever it looks like
  std::string folder;             // only code beneath folders of this name counts
  std::string names_encoding;     // of names that are not UTF-8; empty to guess it
  // Whether the roster has such a student or group. Null without a roster.
  std::function<bool(const Label&)> is_enrolled;
  // Whether the label's name is also that of the student with its number, or of a group.
  std::function<bool(const Label&)> has_right_name;
};

// Sorts what `path` holds by student, in the order of their ids. It is a class or one submission,
// as a folder or an archive; or one kernel. Throws InputError if there is no submission.
Download read_download(const std::filesystem::path& path, const DownloadOptions& options);

// Whether this is the kernel that `sgemm init` writes, with no work done in it.
bool is_starter_kernel(const std::string& bytes);

// Joins two submissions of the same student.
void merge_into(Submission& whole, Submission part);

}  // namespace sgemm::grader
