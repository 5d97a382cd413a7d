#pragma once

#include <optional>
#include <vector>

#include "download/download.h"
#include "roster/overrides.h"
#include "roster/roster.h"

namespace sgemm::grader {

// A student's work, with what the teacher's files say of it.
struct Enrolled {
  Submission submission;
  std::string matched_by;  // empty without a roster
  std::optional<size_t> gradebook_row;
  std::optional<Override> override;
};

struct Enrolment {
  Platform platform = Platform::none;
  std::vector<Enrolled> students;  // in the order of their ids
  std::vector<Stray> strays;

  // By any id, number or name of the student's. Throws an InputError that opens with `asker`.
  Enrolled& named(const std::string& text, const std::string& asker);

  std::vector<Student> known_as;  // for each of the students
};

struct ClassLists {
  const Roster* roster = nullptr;
  const Roster* gradebook = nullptr;  // is the roster too, if there is no other
  std::vector<Override> overrides;
};

// Reads the download, and matches it with the lists. Throws InputError.
Enrolment enrol_class(const std::filesystem::path& path, Sorting sorting, const ClassLists& lists);

}  // namespace sgemm::grader
