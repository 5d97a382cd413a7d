#pragma once

#include <vector>

#include "study/result.h"

namespace sgemm {

struct Weight {
  const Axis* axis = nullptr;
  double share = 0;  // of the variance in log time that the axis explains by itself
};

// For each axis that has more than one value, weightiest first.
std::vector<Weight> weigh_axes(const TuningResult& result);

}  // namespace sgemm
