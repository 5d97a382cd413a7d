#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "intake/roster/roster.h"

namespace sgemm::grader {

struct Match {
  enum class By { nothing, number, key, name, part, group, override };

  std::set<size_t> students;  // more than one if it is unclear
  By by = By::nothing;
  std::string how;  // the same for people: "Canvas ID", "name" ...
};

// Finds students by what a download, another list or a teacher calls them.
class Directory {
 public:
  explicit Directory(const std::vector<Student>& students);

  // By a platform's number, a key, a name in any order of its words, or else one of those within
  // the label.
  Match find(const Label& label) const;
  // By a whole id, key, number or name alone.
  Match find_exactly(const std::string& text) const;
  // By a key or a name that is some of the text's words. A short key could be there by chance.
  Match find_within(const std::string& text, size_t shortest_key = 3) const;

 private:
  using Index = std::map<std::string, std::set<size_t>>;

  size_t size_;
  std::map<Platform, size_t> counts_;  // of the students that have its number
  Index ids_;
  Index numbers_;
  Index keys_;
  Index names_;
  Index bare_names_;  // without their accents
};

}  // namespace sgemm::grader
