#pragma once

#include <vector>

#include "study/result.h"

namespace sgemm {

struct Weight {
  const Axis* axis = nullptr;
  double share = 0;  // all add up to 1, unless nothing moves the time
};

// How far log time moves when one axis changes and the others stay, by a model of the evaluations.
// Unlike a comparison of means, this sees parameters that matter only by their ratio.
// For each axis that has more than one value, the most influential first.
std::vector<Weight> weigh_axes(const TuningResult& result);

}  // namespace sgemm
