#include "intake/roster/directory.h"

#include <algorithm>

#include "base/strings.h"
#include "intake/download/names.h"

namespace sgemm::grader {
namespace {

// Spreadsheets drop a number's leading zeros.
std::string key_form(const std::string& text) {
  const std::string key = squeezed(text);
  return is_number(key) ? key.substr(std::min(key.find_first_not_of('0'), key.size() - 1)) : key;
}

std::set<size_t> look_up(const std::map<std::string, std::set<size_t>>& index,
                         const std::string& key) {
  const auto found = index.find(key);
  return found == index.end() || key.empty() ? std::set<size_t>{} : found->second;
}

}  // namespace

Directory::Directory(const std::vector<Student>& students) : size_(students.size()) {
  for (size_t i = 0; i < students.size(); i++) {
    const Student& student = students[i];
    ids_[student.id].insert(i);
    counts_[student.platform]++;
    numbers_[key_form(student.number)].insert(i);
    for (const std::string& key : student.keys) {
      keys_[key_form(key)].insert(i);
      keys_[key_form(key.substr(0, key.find('@')))].insert(i);
    }
    for (const std::string& order : orders_of(student.name, Accents::kept)) names_[order].insert(i);
    for (const std::string& order : orders_of(student.name, Accents::stripped))
      bare_names_[order].insert(i);
  }
}

Match Directory::find_exactly(const std::string& text) const {
  using enum Match::By;
  if (auto found = look_up(ids_, text); !found.empty()) return {found, key, "id"};
  if (auto found = look_up(keys_, key_form(text)); !found.empty()) return {found, key, "id"};
  if (auto found = look_up(names_, squeezed(text)); !found.empty()) return {found, name, "name"};
  if (auto found = look_up(bare_names_, squeezed(text, Accents::stripped)); !found.empty())
    return {found, name, "name, but for accents"};
  if (auto found = look_up(numbers_, key_form(text)); !found.empty()) return {found, number, "id"};
  return {};
}

// Of runs of its words that are someone's, those that lie in no longer one: hw5-ann-lee is not
// ann's.
Match Directory::find_within(const std::string& text, size_t shortest_key) const {
  constexpr size_t kShortestNumber = 3;
  const std::vector<std::string> words = words_of(text, Accents::stripped);
  Match match{.by = Match::By::part, .how = "a part of its name"};
  size_t covered = 0;
  for (size_t first = 0; first < words.size(); first++) {
    for (size_t end = words.size(); end > std::max(first, covered); end--) {
      const std::string run =
          join({words.begin() + int64_t(first), words.begin() + int64_t(end)}, "");
      std::set<size_t> found = run.size() < (is_number(run) ? kShortestNumber : shortest_key)
                                   ? std::set<size_t>{}
                                   : look_up(keys_, key_form(run));
      if (found.empty()) found = look_up(bare_names_, run);
      if (found.empty()) continue;
      // A number may settle which of two namesakes it is.
      std::set<size_t> both;
      std::ranges::set_intersection(match.students, found, std::inserter(both, both.end()));
      match.students.merge(found);
      if (!both.empty()) match.students = both;
      covered = end;
    }
  }
  return match;
}

Match Directory::find(const Label& label) const {
  constexpr size_t kFewestDigits = 4;  // fewer could well be a row's number
  if (label.anonymous) return {};
  if (label.platform != Platform::none && counts_.contains(label.platform)) {
    const std::set<size_t> found = look_up(numbers_, key_form(label.number));
    if (!found.empty())
      return {found, Match::By::number,
              label.platform == Platform::canvas ? "Canvas ID" : "Moodle identifier"};
    if (counts_.at(label.platform) == size_) return {};
  }
  Match match = find_exactly(label.name);
  // Moodle's numbers are its own, and name no folder that a person has made.
  if (match.by == Match::By::number && counts_.contains(Platform::moodle)) match = {};
  if (match.students.empty()) match = find_within(label.name);
  const std::set<size_t> by_number = label.platform == Platform::canvas
                                         ? look_up(keys_, key_form(label.number))
                                         : std::set<size_t>{};
  const bool settles = by_number.size() == 1 &&
                       (match.students.empty() ? label.number.size() >= kFewestDigits
                                               : match.students.contains(*by_number.begin()));
  return settles ? Match{by_number, Match::By::number, "Canvas ID"} : match;
}

}  // namespace sgemm::grader
