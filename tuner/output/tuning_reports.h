#pragma once

#include "base/json.h"
#include "report/table.h"
#include "study/result.h"

namespace sgemm {

// For the terminal.
std::string format_tuning(const TuningResult& result);

// A line for each configuration.
std::string tuning_csv(const TuningResult& result);

// What --json prints, with a result for each kind of device. docs/tuning.md lists the keys.
std::string tuning_json(const std::vector<TuningResult>& results);

// In T4, the results format that Kernel Tuner and KTT share.
std::string tuning_t4(const TuningResult& result);

// One HTML page that needs no other file, no script and no network.
std::string tuning_page(const TuningResult& result);

// For the page: each configuration's time in the order of the search. Null if none has a time.
Json convergence_chart(const TuningResult& result);

// The parts that the terminal and the page share.

std::string tuning_title(const TuningResult& result);
// The winner, its gain, and how far it was checked, in sentences.
std::vector<std::string> tuning_verdict(const TuningResult& result);
// What was searched, and what came of it.
std::string tuning_tally(const TuningResult& result);
TextRows finalists_table(const TuningResult& result);

}  // namespace sgemm
