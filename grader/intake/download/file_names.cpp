#include "intake/download/file_names.h"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "base/strings.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

bool names_old_files(std::string_view word) {
  return is_among(word, {"old", "backup", "backups", "bak", "orig", "original", "build"});
}

bool names_given_files(std::string_view word) {
  return is_among(word, {"skeleton", "starter", "template"});
}

// Takes a small number between `before` and `after` off the end, and returns it.
std::optional<int64_t> take_number(std::string& text, std::string_view before,
                                   std::string_view after) {
  constexpr size_t kMostDigits = 3;
  const size_t start = text.rfind(before);
  if (start == 0 || start == std::string::npos || !text.ends_with(after)) return std::nullopt;
  const size_t first = start + before.size();
  const std::string digits = text.substr(first, text.size() - after.size() - first);
  if (!is_number(digits) || digits.size() > kMostDigits) return std::nullopt;
  text = trim(text.substr(0, start));
  return parse_integer(digits);
}

bool take_ending(std::string& text, std::initializer_list<std::string_view> endings) {
  for (const std::string_view ending : endings) {
    if (text.size() <= ending.size() || !lowercase(text).ends_with(ending)) continue;
    text.resize(text.size() - ending.size());
    return true;
  }
  return false;
}

// NAME[_LATE]_USER_ATTACHMENT_FILE, or [LATE_]anon_ID_ATTACHMENT_FILE. Text and links have no
// attachment.
std::optional<Label> canvas_label(const std::vector<std::string>& parts, size_t user) {
  if (user + 1 >= parts.size()) return std::nullopt;
  Label label{join({parts.begin(), parts.begin() + int64_t(user)}, "_"), Platform::canvas,
              parts[user]};
  label.anonymous =
      is_among(lowercase(label.name), {"anon", "late_anon"}) && lowercase(parts[user]) != "late";
  const bool is_typed =
      user + 2 == parts.size() && is_among(parts.back(), {"text.html", "link.html"});
  const auto upload = user + 2 < parts.size() && is_number(parts[user + 1])
                          ? parse_integer(parts[user + 1])
                          : std::nullopt;
  if (!(label.anonymous || is_number(label.number)) || !(is_typed || upload)) return std::nullopt;
  label.late = label.anonymous ? user == 2 : take_ending(label.name, {"_late"});
  if (label.anonymous) label.name = "anon_" + label.number;
  label.upload = upload.value_or(0);
  label.file = join({parts.begin() + int64_t(user) + (is_typed ? 1 : 2), parts.end()}, "_");
  return label;
}

// Canvas runs a number within a name into its neighbours, but leaves one at its end as it is.
std::vector<Label> canvas_labels(const std::string& name) {
  const std::vector<std::string> parts = split(name, '_');
  for (size_t user = 1; user < parts.size(); user++) {
    const auto first = canvas_label(parts, user);
    if (!first) continue;
    const auto second = canvas_label(parts, user + 1);
    if (second && !first->late && !first->anonymous) return {*first, *second};
    return {*first};
  }
  return {};
}

constexpr std::string_view kMoodleMark = "_assignsubmission_";

// NAME_NUMBER_assignsubmission_PLUGIN[_[FILE]]. The number is a participant's or a group's, and the
// default group has none.
std::vector<Label> moodle_labels(const std::string& name) {
  const size_t mark = name.find(kMoodleMark);
  if (mark == 0 || mark == std::string::npos) return {};
  Label label{name.substr(0, mark), Platform::moodle};
  const size_t number = label.name.rfind('_');
  if (number != std::string::npos && is_number(label.name.substr(number + 1))) {
    label.number = label.name.substr(number + 1);
    label.name.resize(number);
  }
  if (const size_t end = name.find('_', mark + kMoodleMark.size()); end != std::string::npos)
    label.file = name.substr(end + 1);
  return {label};
}

}  // namespace

FileName::FileName(std::string_view path) : stem(lowercase(path.substr(path.rfind('/') + 1))) {
  // Notepad adds its own ending, and Windows hides it.
  if (stem.ends_with(".cl.txt")) take_ending(stem, {".txt"});
  if (const size_t dot = stem.rfind('.'); dot != std::string::npos) {
    ending = stem.substr(dot + 1);
    stem.resize(dot);
  }
  while (const auto number =
             stem.ends_with(')') ? take_number(stem, "(", ")") : take_number(stem, "-", ""))
    copy = std::max(copy, *number);
}

bool FileName::is_host_code() const { return is_among(ending, {"c", "cc", "cpp", "cxx"}); }

bool FileName::is_source() const {
  return is_kernel() || is_host_code() ||
         is_among(ending, {"h", "hh", "hpp", "hxx", "clh", "ocl", "inc", "inl", "def", "toml"});
}

bool FileName::is_archive() const {
  return is_among(ending, {"zip", "tar", "tgz", "tbz2", "txz", "7z", "rar"}) ||
         (contains(stem, ".tar") && is_among(ending, {"gz", "bz2", "xz", "zst"}));
}

bool FileName::may_hide_kernel() const {
  const bool is_named_so =
      std::ranges::any_of(std::array{"kernel", "gemm", "matmul", "mat_mul"},
                          [&](const char* word) { return contains(stem, word); });
  return (is_named_so && ending != "pdf") || (is_source() && ending != "toml") ||
         is_among(ending, {"html", "htm", "url", "ipynb", "cu", "opencl", "gz", "bz2", "xz", "zst",
                           "egg", "alz", "bundle"});
}

bool is_junk(std::string_view path) {
  return std::ranges::any_of(split(lowercase(path), '/'), [](const std::string& part) {
    // A student with one name often has a full stop for the other.
    const bool is_student = contains(part, kMoodleMark) && !part.starts_with("._");
    return (part.starts_with('.') && part != ".." && !is_student) ||
           is_among(part, {"__macosx", "thumbs.db", "desktop.ini", "node_modules"});
  });
}

bool is_in_backup_folder(std::string_view path) {
  const size_t end = path.rfind('/');
  return end != std::string_view::npos &&
         std::ranges::any_of(words_of(path.substr(0, end)), [](const std::string& word) {
           return names_old_files(word) || names_given_files(word);
         });
}

bool is_in_plain_backup_folder(std::string_view path, bool or_given) {
  const std::vector<std::string> parts = split(path, '/');
  return std::any_of(parts.begin(), parts.end() - 1, [&](const std::string& folder) {
    return names_old_files(squeezed(folder)) || (or_given && names_given_files(squeezed(folder)));
  });
}

std::vector<Label> platform_labels(Platform platform, const std::string& name) {
  return platform == Platform::canvas ? canvas_labels(name) : moodle_labels(name);
}

Label plain_label(const std::string& name, bool is_folder) {
  Label label{.name = name, .file = is_folder ? "" : name};
  if (const size_t dot = name.rfind('.'); !is_folder && dot != 0 && dot != std::string::npos) {
    label.name.resize(dot);
    label.upload = take_number(label.name, "(", ")").value_or(0);
    take_ending(label.name, {".tar", ".cl"});
  }
  label.upload = take_number(label.name, "(", ")").value_or(label.upload);
  label.late = take_ending(label.name, {"_late", "-late", " (late)", "(late)"});
  return label;
}

}  // namespace sgemm::grader
