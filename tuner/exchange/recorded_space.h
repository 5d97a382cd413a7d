#pragma once

#include <filesystem>

#include "base/progress.h"
#include "study/replay.h"

namespace sgemm {

// Reads a Kernel Tuner cache file, even one that was left open, or a T4 results file.
// Throws an InputError that names the file.
RecordedSpace read_recorded_space(const std::filesystem::path& path, Progress& progress);

}  // namespace sgemm
