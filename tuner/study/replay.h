#pragma once

#include <map>
#include <string>
#include <vector>

#include "study/result.h"

namespace sgemm {

// A space in which every configuration has been measured.
struct RecordedSpace {
  struct Entry {
    Status status = Status::ok;
    double ms = 0;
    std::string message;
  };

  std::string kernel;
  std::string device;
  std::vector<Axis> axes;
  std::map<Point, Entry> entries;
};

// Runs a search with the record in place of a device. Configurations that it lacks count as
// breaking a constraint.
TuningResult replay(const RecordedSpace& recorded, Strategy strategy, int64_t count, uint64_t seed);

}  // namespace sgemm
