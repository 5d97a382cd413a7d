#pragma once

#include "harness/compare/comparison.h"
#include "harness/panels/multi_device_executor.h"

namespace sgemm {

// As Comparison::run, with each product shared among devices and sent through them in panels. The
// times take in the transfers, and the kernels run one after another. One of the candidates must be
// CLBlast.
std::vector<Outcome> compare_in_panels(const std::vector<Candidate>& candidates,
                                       const Workload& workload, const Settings& settings,
                                       const DeviceGroup& group, Progress& progress,
                                       const ResultSink& sink = nullptr);

}  // namespace sgemm
