#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/device_info.h"
#include "search/search.h"
#include "study/records.h"

namespace sgemm {

struct Best {
  Variables parameters;
  double median_ms = 0;
};

// All that the reports tell of a study or a replay.
struct TuningResult {
  std::string kernel;
  DeviceInfo device;           // of a replay, only the name is known
  std::optional<Shape> shape;  // none in a replay
  Strategy strategy = Strategy::model;
  uint64_t seed = 1;
  std::vector<Axis> axes;
  std::vector<std::string> constraints;
  double combinations = 1;
  std::optional<int64_t> allowed;  // by the constraints, where the space was listed

  std::vector<Evaluation> evaluations;     // in order
  std::map<std::string, int64_t> dropped;  // before compiling, by reason
  std::optional<Original> original;
  Final final;
  std::optional<Best> best;
  std::optional<Manifest> launch;    // the winner's, for a .cl file
  std::optional<double> optimum_ms;  // of a replayed space

  std::vector<std::string> notes;
  std::map<std::string, std::string> files;  // that were written, by what they are

  int64_t resumed() const;
  int64_t count(Status status) const;
  // The original's time over the winner's, from the final.
  std::optional<double> gain() const;
  std::optional<bool> gain_is_within_noise() const;
  std::optional<double> gflops(std::optional<double> ms) const;
  // "ROWS=8 TILE=32"
  std::string describe(const Variables& parameters) const;
};

// Failed configurations whose messages differ only in their numbers.
struct FailureGroup {
  const Evaluation* example = nullptr;
  int64_t count = 0;
};

// The largest first.
std::vector<FailureGroup> group_failures(const std::vector<Evaluation>& evaluations);

}  // namespace sgemm
