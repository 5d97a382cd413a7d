#pragma once

#include "base/json.h"

// Turns what format 1 stored into the records of a journal. Each function throws a Json::exception
// or an InputError for what is damaged.
namespace sgemm {

// A line of a tuning's journal.
Json from_tuning_line_1(const Json& line);

// A file that held a submission's record, the baselines' times, or a shape of a shard of `bench`.
// It has no "key", as that was the file's name. Returns null for any other file of ours.
Json from_record_file_1(const Json& file);

}  // namespace sgemm
