#pragma once

#include "kernel/inference.h"
#include "trial/trial.h"

namespace sgemm {

// Infers a launch by running the task's probes in a worker of their own.
Inference infer_by_probing(const InferenceTask& task, const Contender& contender,
                           const Settings& settings);

}  // namespace sgemm
