#pragma once

#include <vector>

#include "arguments.h"
#include "report/results.h"
#include "trial/contenders.h"
#include "trial/tuned_comparison.h"

// What `run` and `bench` share: their options, and the steps before and after the work.

namespace sgemm {

// The shared options, followed by `own`.
std::vector<Option> comparing_options(const std::vector<Option>& own);

Lineup read_lineup(const Arguments& arguments);

// The data and seed, with no shape yet.
Workload read_workload(const Arguments& arguments);

// Results with no shapes yet. Checks all that it can before it looks for the device.
Results prepare_results(const Arguments& arguments, const Workload& workload,
                        const std::vector<Shape>& shapes, Progress& progress);

// Looks up the tunings, and tells the results which rows the others are compared with.
TunedComparison prepare_comparison(const Arguments& arguments, std::vector<Contender> contenders,
                                   const std::vector<Shape>& shapes, Results& results,
                                   Progress& progress);

// Writes the CSV file, if one was asked for.
void save_results(const Arguments& arguments, const Results& results);

}  // namespace sgemm
