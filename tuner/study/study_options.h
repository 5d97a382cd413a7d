#pragma once

#include <filesystem>
#include <optional>

#include "harness/cluster/shard.h"
#include "search/search.h"
#include "study/budget.h"
#include "study/records.h"

namespace sgemm {

struct StudyOptions {
  Shape shape;
  Strategy strategy = Strategy::model;
  Budget budget;
  uint64_t seed = 1;
  int jobs = 1;                        // configurations that are compiled at once, for each device
  bool size_only = false;              // a winner need not be right on other shapes
  std::optional<Variables> incumbent;  // a stored tuning, for the winner to be compared with
  std::filesystem::path journal;
  // A shard has a journal of its own, and only reads that of the whole.
  std::filesystem::path journal_of_whole;
  Shard shard;  // of the space and of a budget's count; or of
  std::optional<std::vector<Variables>>
      listed;  // these, which are then evaluated in place of a search
};

// The other shapes on which a configuration must be right.
inline std::vector<Shape> required_shapes(const Original& original, const StudyOptions& options) {
  return options.size_only ? std::vector<Shape>() : original.coverage.right;
}

}  // namespace sgemm
