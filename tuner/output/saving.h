#pragma once

#include <filesystem>

#include "engine/tunings/tuning_store.h"
#include "study/result.h"
#include "target/target.h"

// Each of these adds what it wrote to the result's `files`, or says in its notes why it did not.
// They throw MachineError, or InputError rather than replace a file of the user's.

namespace sgemm {

// The winner of a .cl file, and its manifest, if there is a winner.
void save_tuned_kernel(const TuningTarget& target, const std::filesystem::path& folder,
                       TuningResult& result);

// The winner of `fast` or `clblast`, unless what is in use now is clearly faster.
void save_tuning(const TuningStore& store, TuningResult& result);

// The T4 file, the CSV file and the page.
void save_reports(const std::filesystem::path& folder, TuningResult& result);

}  // namespace sgemm
