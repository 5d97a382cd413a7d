#pragma once

#include "arguments.h"
#include "session/session.h"

namespace sgemm {

std::vector<Option> tune_options();

// From the command line, which wins, and from the T1 file that it may name.
TuneRequest read_tune_request(const Arguments& arguments, Progress& progress);

// The strategy, the budget and the seed alone.
StudyOptions read_search_options(const Arguments& arguments,
                                 std::optional<Strategy> usual_strategy = {},
                                 std::optional<Budget> usual_budget = {});

}  // namespace sgemm
