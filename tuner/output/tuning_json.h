#pragma once

#include <string>

#include "study/result.h"

namespace sgemm {

// What --json prints, with a result for each kind of device. docs/tuning.md lists the keys.
std::string tuning_json(const std::vector<TuningResult>& results);

// In T4, the results format that Kernel Tuner and KTT share.
std::string tuning_t4(const TuningResult& result);

}  // namespace sgemm
