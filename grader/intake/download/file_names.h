#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// What the name of a file or a folder says of it.
namespace sgemm::grader {

// A path's last part, taken apart: "Kernel (2).CL" is copy 2 of the stem "kernel" with the ending
// "cl".
struct FileName {
  explicit FileName(std::string_view path);

  std::string stem;
  std::string ending;
  int64_t copy = 0;

  bool is_kernel() const { return ending == "cl"; }
  bool is_usual_kernel() const { return is_kernel() && stem == "kernel"; }
  bool is_host_code() const;
  // Anything that a build could need.
  bool is_source() const;
  bool is_archive() const;
  // Whether a kernel might be in it, though it is no .cl file: kernel.txt, or a link in a page.
  bool may_hide_kernel() const;
};

// What version control, editors and desktops leave behind, or lies in a folder that is.
bool is_junk(std::string_view path);

// Whether a folder on the path has a name such as "old" or "backup".
bool is_in_backup_folder(std::string_view path);
// Whether such a word is a folder's whole name, unlike in "hw5-starter". A folder of what was
// handed out, such as "skeleton", counts only if `or_given`.
bool is_in_plain_backup_folder(std::string_view path, bool or_given);

enum class Platform { none, canvas, moodle };

// Whose an entry at the top of a class is.
struct Label {
  std::string name;
  Platform platform = Platform::none;
  std::string number;  // the platform's, for the student
  bool late = false;
  int64_t upload = 0;  // higher is later
  std::string file;    // what the student had named it
  bool anonymous = false;
  std::string rival_number;  // of a student who would be meant if the name were read the other way
};

// By a platform's rule for its downloads; none if the name does not follow that. One of Canvas's
// may have two: team_1_11_501_x.cl is team's 501_x.cl, or team_1's x.cl.
std::vector<Label> platform_labels(Platform platform, const std::string& name);

// For a name that a person chose: "ann (2).zip" and "ann_LATE" are ann's.
Label plain_label(const std::string& name, bool is_folder);

}  // namespace sgemm::grader
