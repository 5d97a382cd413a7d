#pragma once

#include <string>
#include <vector>

#include "study/result.h"

namespace sgemm {

// For the terminal.
std::string format_tuning(const TuningResult& result);

// A line for each configuration.
std::string tuning_csv(const TuningResult& result);

// The parts that the terminal and the page share.

std::string tuning_title(const TuningResult& result);
// The winner, its gain, and how far it was checked, in sentences.
std::vector<std::string> tuning_verdict(const TuningResult& result);
// What was searched, and what came of it.
std::string tuning_tally(const TuningResult& result);
// The first row is the header.
std::vector<std::vector<std::string>> finalists_table(const TuningResult& result);

}  // namespace sgemm
