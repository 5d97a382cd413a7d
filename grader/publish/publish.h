#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "intake/roster/gradebook.h"
#include "score/grades.h"

namespace sgemm::grader {

// Where a run's reports go, and what they must leave alone.
struct Destination {
  std::filesystem::path folder;
  const Gradebook* gradebook = nullptr;
  std::vector<std::filesystem::path> inputs;
};

// Throws InputError if publishing would replace an input, or a file that is not as we wrote it.
// The grades need only their ids, so it can be asked before any work.
void require_safe_to_publish(Grades grades, const Enrolment& enrolment, const Destination& to);

// Adds the grades that the folder keeps, names the pages, and writes all of the files. Returns what
// the teacher should be told of those that were there. Throws like the above, or MachineError.
std::vector<std::string> publish(Grades& grades, const Enrolment& enrolment, const Destination& to);

}  // namespace sgemm::grader
