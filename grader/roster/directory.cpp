#include "roster/directory.h"

#include <algorithm>

#include "core/strings.h"
#include "names/names.h"

namespace sgemm::grader {
namespace {

// Spreadsheets drop a number's leading zeros.
std::string key_form(const std::string& text) {
  const std::string key = squeezed(text);
  return is_number(key) ? key.substr(std::min(key.find_first_not_of('0'), key.size() - 1)) : key;
}

// The family name may come first or last.
std::vector<std::string> orders_of(const std::string& name, Accents accents) {
  std::vector<std::string> words = words_of(name, accents);
  std::vector<std::string> orders;
  while (orders.size() < words.size()) {
    orders.push_back(join(words, ""));
    std::rotate(words.begin(), words.begin() + 1, words.end());
  }
  return orders;
}

std::set<size_t> look_up(const std::map<std::string, std::set<size_t>>& index,
                         const std::string& key) {
  const auto found = index.find(key);
  return found == index.end() || key.empty() ? std::set<size_t>{} : found->second;
}

}  // namespace

Directory::Directory(const std::vector<Student>& students) : students_(students) {
  for (size_t i = 0; i < students.size(); i++) {
    const Student& student = students[i];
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
  for (size_t i = 0; i < students_.size(); i++) {
    if (students_[i].id == text) return {{i}, "id"};
  }
  for (const Match& match :
       {Match{look_up(keys_, key_form(text)), "id"}, Match{look_up(names_, squeezed(text)), "name"},
        Match{look_up(bare_names_, squeezed(text, Accents::stripped)), "name, but for accents"},
        Match{look_up(numbers_, key_form(text)), "id"}}) {
    if (!match.students.empty()) return match;
  }
  return {};
}

// Of runs of its words that are someone's, those that lie in no longer one: hw5-ann-lee is not
// ann's.
Match Directory::find_within(const std::string& text) const {
  constexpr size_t kShortestKey = 3;
  const std::vector<std::string> words = words_of(text, Accents::stripped);
  Match match{.how = "a part of its name"};
  size_t covered = 0;
  for (size_t first = 0; first < words.size(); first++) {
    for (size_t end = words.size(); end > std::max(first, covered); end--) {
      const std::string run =
          join({words.begin() + int64_t(first), words.begin() + int64_t(end)}, "");
      std::set<size_t> found =
          run.size() < kShortestKey ? std::set<size_t>{} : look_up(keys_, key_form(run));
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
  const auto is_of_platform = [&](const Student& student) {
    return student.platform == label.platform;
  };
  if (label.platform != Platform::none && std::ranges::any_of(students_, is_of_platform)) {
    const std::set<size_t> found = look_up(numbers_, key_form(label.number));
    if (!found.empty())
      return {found, label.platform == Platform::canvas ? "Canvas ID" : "Moodle identifier"};
    if (std::ranges::all_of(students_, is_of_platform)) return {};
  }
  Match match = find_exactly(label.name);
  if (match.students.empty()) match = find_within(label.name);
  const std::set<size_t> by_number = label.platform == Platform::canvas
                                         ? look_up(keys_, key_form(label.number))
                                         : std::set<size_t>{};
  const bool settles = by_number.size() == 1 &&
                       (match.students.empty() ? label.number.size() >= kFewestDigits
                                               : match.students.contains(*by_number.begin()));
  return settles ? Match{by_number, "Canvas ID"} : match;
}

}  // namespace sgemm::grader
