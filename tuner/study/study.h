#pragma once

#include <filesystem>
#include <optional>

#include "study/budget.h"
#include "study/result.h"
#include "subject/subject.h"
#include "trial/progress.h"

namespace sgemm {

struct StudyOptions {
  Shape shape;
  Strategy strategy = Strategy::model;
  Budget budget;
  uint64_t seed = 1;
  int jobs = 1;                        // configurations that are compiled at once
  bool size_only = false;              // a winner need not be right on other shapes
  std::optional<Variables> incumbent;  // a stored tuning, for the winner to be compared with
  std::filesystem::path journal;
};

// The other shapes on which a configuration must be right.
inline std::vector<Shape> required_shapes(const Original& original, const StudyOptions& options) {
  return options.size_only ? std::vector<Shape>() : original.coverage.right;
}

// Names all that an outcome depends on but its parameters. The search, its seed and the space are
// not in it, so that a change to those keeps the work.
std::string study_key(const Subject& subject, const DeviceInfo& device,
                      const StudyOptions& options);

// Tunes the subject, going on from whatever the journal holds. Throws InputError if the space has
// no configuration that the device could run.
TuningResult run_study(Subject subject, const StudyOptions& options, const Settings& settings,
                       Progress& progress);

}  // namespace sgemm
