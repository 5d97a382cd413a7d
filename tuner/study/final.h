#pragma once

#include <vector>

#include "study/records.h"
#include "trial/progress.h"
#include "trial/trial.h"

namespace sgemm {

struct Entrant {
  Finalist row;  // with no outcome yet
  Contender contender;
};

// Puts the entrants through every check, and times them in turns. The fastest that may win is then
// tried on the shapes that the original was, and gives way to the next if it fails on one of the
// `required`.
Final run_final(const std::vector<Entrant>& entrants, const Shape& shape, const Coverage& original,
                const std::vector<Shape>& required, const Settings& settings, Progress& progress);

// Whether a final that has been run stands for one between these entrants.
bool stands_for(const Final& final, const std::vector<Entrant>& entrants);

}  // namespace sgemm
