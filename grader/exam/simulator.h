#pragma once

#include <filesystem>

#include "core/clock.h"
#include "exam/oclgrind_log.h"
#include "exam/performer.h"

namespace sgemm::grader {

// The `oclgrind` on PATH, or an empty path.
std::filesystem::path find_oclgrind();

struct Simulation {
  std::vector<Finding> findings;
  std::string gap;  // what went unchecked, and why
};

// Runs the first and the last work-group of a launch under Oclgrind, in the submission's cell.
class Simulator {
 public:
  // `seconds` is for all of its runs together.
  Simulator(const Contender& kernel, Settings settings, std::filesystem::path oclgrind,
            double seconds);

  Simulation run(const Launch& launch, const Shape& shape);

  // Runs something else in the cell that it is given, and returns whether that came to its end.
  using Subject = std::function<bool(const Settings&)>;
  // Does not look for uninitialised reads: a kernel may read what another's skipped work-groups
  // would write.
  Simulation run_untracked(const Shape& shape, const Subject& subject);

 private:
  struct Run {
    OclgrindLog log;
    bool finished = false;
  };

  Run run_once(const Subject& subject, bool optimised, bool tracks_values);
  std::string gap(std::string_view what, const Shape& shape) const;

  const Contender& kernel_;
  Settings settings_;
  std::filesystem::path oclgrind_;
  double budget_seconds_;
  double seconds_left_;
};

}  // namespace sgemm::grader
