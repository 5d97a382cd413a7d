#pragma once

#include "trial/comparison.h"
#include "trial/spread/team.h"

namespace sgemm {

// As Comparison::run, with each product shared among devices and sent through them in panels. The
// times take in the transfers, and the rows run one after another. One of the contenders must be
// CLBlast.
std::vector<Outcome> compare_spread(const std::vector<Contender>& contenders,
                                    const Workload& workload, const Settings& settings,
                                    const Spread& spread, Progress& progress,
                                    const Comparison::ResultSink& sink = nullptr);

}  // namespace sgemm
