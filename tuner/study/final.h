#pragma once

#include <vector>

#include "base/progress.h"
#include "harness/trial/trial.h"
#include "study/records.h"

namespace sgemm {

// Puts the finalists through every check, and times them in turns. The fastest that may win is then
// checked for races, and tried on the shapes that the original was. It gives way to the next if it
// fails on the tuned shape, or on one of the `required` where the kernel as it came does not.
Final run_final(const std::vector<Finalist>& finalists, const Shape& shape,
                const Candidate& as_it_came, const Coverage& original,
                const std::vector<Shape>& required, const Settings& settings, Progress& progress);

// Whether a final that has been run stands for one between these finalists.
bool stands_for(const Final& final, const std::vector<Finalist>& finalists);

}  // namespace sgemm
