#pragma once

#include <functional>
#include <string>
#include <vector>

#include "intake/code/own_files.h"

namespace sgemm::grader {

struct Choice {
  const SubmittedFile* file = nullptr;
  std::string reason;     // a clause; empty if there was nothing to choose
  bool doubtful = false;  // a person should confirm it
  std::string runner_up;  // a file that only its name has ruled out
};

// The criterion that outranks all the others.
struct Preference {
  std::function<bool(const SubmittedFile&)> holds;
  std::string reason;
  bool is_of_place = false;  // it rules out whatever lies in another folder
};

// Chooses among one or more files that could be `what`. docs/intake.md has the order of the
// reasons.
Choice choose_file(std::vector<const SubmittedFile*> files, const std::string& what,
                   const Preference& first, const Submission& submission);

}  // namespace sgemm::grader
