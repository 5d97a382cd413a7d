#pragma once

#include <filesystem>
#include <vector>

#include "marking/grades.h"
#include "record/store.h"

namespace sgemm::grader {

struct Assignment {
  const Enrolment& enrolment;
  Rubric rubric;      // fitted to the device
  Settings settings;  // for trusted kernels, so with no cell and no time limit of its own
  Confinement confinement;
  int jobs = 1;
  std::vector<std::string> again;  // the ids whose records do not count
};

// Runs what the store lacks, a batch at a time: first the checks, side by side, and then the
// timing, alone. Throws MachineError if the machine can grade nothing.
Grades grade_class(const Assignment& assignment, const Store& store, Progress& progress);

// Only reads the submissions. Those that would be run have the status `ok`.
Grades look_at_class(const Enrolment& enrolment, const Rubric& rubric);

}  // namespace sgemm::grader
