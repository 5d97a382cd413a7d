#pragma once

#include "harness/launch/inference.h"
#include "harness/trial/trial.h"

namespace sgemm {

// Infers a launch by running the task's probes in a worker of their own.
Inference infer_by_probing(const InferenceTask& task, const Candidate& candidate,
                           const Settings& settings);

}  // namespace sgemm
