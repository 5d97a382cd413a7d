#pragma once

#include <filesystem>
#include <optional>

#include "base/progress.h"
#include "search/search.h"
#include "study/budget.h"
#include "target/target.h"

namespace sgemm {

// What a T1 file, the input format that Kernel Tuner and KTT share, says of a tuning.
struct T1Input {
  TargetRequest request;
  std::optional<Shape> shape;
  std::optional<Budget> budget;
  std::optional<Strategy> strategy;
  // Of a list of files. The request then names a file that is yet to be written with it.
  std::string joined_text;
};

// Warns of the parts that it does not use. Throws an InputError that names the file and the part.
T1Input read_t1(const std::filesystem::path& path, Progress& progress);

}  // namespace sgemm
