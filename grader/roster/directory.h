#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "roster/roster.h"

namespace sgemm::grader {

struct Match {
  std::set<size_t> students;  // more than one if it is unclear
  std::string how;            // "login or id", "name" ...
};

// Finds students by what a download, another list or a teacher calls them.
class Directory {
 public:
  // They must outlive it.
  explicit Directory(const std::vector<Student>& students);

  // By a platform's number, a key, a name in any order of its words, or else one of those within
  // the label.
  Match find(const Label& label) const;
  // By a whole id, key, number or name alone.
  Match find_exactly(const std::string& text) const;

 private:
  using Index = std::map<std::string, std::set<size_t>>;

  Match find_within(const std::string& text) const;

  const std::vector<Student>& students_;
  Index numbers_;
  Index keys_;
  Index names_;
  Index bare_names_;  // without their accents
};

}  // namespace sgemm::grader
