#include "download/file_names.h"

#include <algorithm>
#include <initializer_list>

#include "core/strings.h"
#include "names/names.h"

namespace sgemm::grader {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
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
std::optional<Label> canvas_label(const std::string& name) {
  const std::vector<std::string> parts = split(name, '_');
  for (size_t user = 1; user + 1 < parts.size(); user++) {
    Label label{join({parts.begin(), parts.begin() + int64_t(user)}, "_"), Platform::canvas,
                parts[user]};
    const bool anonymous =
        is_among(lowercase(label.name), {"anon", "late_anon"}) && lowercase(parts[user]) != "late";
    const bool is_typed =
        user + 2 == parts.size() && is_among(parts.back(), {"text.html", "link.html"});
    const auto upload = user + 2 < parts.size() && is_number(parts[user + 1])
                            ? parse_integer(parts[user + 1])
                            : std::nullopt;
    if (!(anonymous || is_number(label.number)) || !(is_typed || upload)) continue;
    label.late = anonymous ? user == 2 : take_ending(label.name, {"_late"});
    if (anonymous) label.name = "anon_" + label.number;
    label.upload = upload.value_or(0);
    label.file = join({parts.begin() + int64_t(user) + (is_typed ? 1 : 2), parts.end()}, "_");
    return label;
  }
  return std::nullopt;
}

// NAME_PARTICIPANT_assignsubmission_PLUGIN[_[FILE]]
std::optional<Label> moodle_label(const std::string& name) {
  constexpr std::string_view kMark = "_assignsubmission_";
  const size_t mark = name.find(kMark);
  const size_t number =
      mark == 0 || mark == std::string::npos ? std::string::npos : name.rfind('_', mark - 1);
  if (number == std::string::npos) return std::nullopt;
  Label label{name.substr(0, number), Platform::moodle, name.substr(number + 1, mark - number - 1)};
  if (const size_t end = name.find('_', mark + kMark.size()); end != std::string::npos)
    label.file = name.substr(end + 1);
  return is_number(label.number) ? std::optional(label) : std::nullopt;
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

bool is_litter(std::string_view path) {
  return std::ranges::any_of(split(lowercase(path), '/'), [](const std::string& part) {
    return (part.starts_with('.') && part != "..") ||
           is_among(part, {"__macosx", "thumbs.db", "desktop.ini", "node_modules"});
  });
}

bool lies_aside(std::string_view path) {
  const size_t end = path.rfind('/');
  return end != std::string_view::npos &&
         std::ranges::any_of(words_of(path.substr(0, end)), [](const std::string& word) {
           return is_among(word, {"old", "backup", "backups", "bak", "orig", "original", "skeleton",
                                  "starter", "template", "build"});
         });
}

std::optional<Label> platform_label(Platform platform, const std::string& name) {
  return platform == Platform::canvas ? canvas_label(name) : moodle_label(name);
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
