#pragma once

#include "score/grades.h"

namespace sgemm::grader {

// The pairs whose code is most alike, first the most alike, and 250 at most. What the handout has,
// or most of the class, counts for nothing. docs/grading.md has the method.
std::vector<NearCopy> find_near_copies(const Grades& grades);

}  // namespace sgemm::grader
