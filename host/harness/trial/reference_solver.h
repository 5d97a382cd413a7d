#pragma once

#include "base/progress.h"
#include "harness/trial/kernel_executor.h"

namespace sgemm {

// A judge whose second opinion comes from `baseline`, a worker that runs nobody else's code, or
// from the host if that has failed.
Judge judge_by(Row& baseline, const Operands& operands, DataKind data, Progress& progress);

// For small shapes: the second opinion is the host's own, in FP64.
Judge judge_on_host(const Operands& operands, DataKind data);

}  // namespace sgemm
