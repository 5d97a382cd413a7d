#pragma once

#include <string>

#include "study/result.h"

namespace sgemm {

// One HTML page that needs no other file, no script and no network.
std::string tuning_page(const TuningResult& result);

}  // namespace sgemm
