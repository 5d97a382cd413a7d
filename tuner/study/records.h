#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shape.h"
#include "engine/manifest/manifest.h"
#include "harness/trial/outcome.h"
#include "harness/trial/trial.h"

// What a study finds out, in the pieces in which it is journalled.

namespace sgemm {

// What became of one configuration.
struct Evaluation {
  Variables parameters;
  Outcome outcome;
  bool failed_at_edges = false;  // right on the roundest of the other shapes, and not on them all
  double seconds = 0;            // of the budget, since the record before
  std::string timestamp;
  bool resumed = false;

  std::optional<double> median_ms() const { return outcome.median_ms(); }
  // For a .cl file, the one that it ran under.
  Manifest launch() const {
    return outcome.launch.manifest.empty() ? Manifest{}
                                           : parse_manifest(outcome.launch.manifest, "the journal");
  }
};

// How a kernel fares on other shapes than the one that it is tuned for.
struct Coverage {
  std::vector<Shape> right;
  std::vector<Shape> wrong;
};

// The kernel as it came.
struct Original {
  Evaluation evaluation;
  Coverage coverage;
  bool local_is_free = false;
};

struct Finalist {
  Variables parameters;
  bool is_original = false;
  bool may_win = true;  // it is in the space, and not only there to be compared with
  Outcome outcome;
  Candidate candidate;  // which is not stored

  std::optional<double> median_ms() const { return outcome.median_ms(); }
  // As a share of the median.
  std::optional<double> uncertainty() const {
    return outcome.timing ? outcome.timing->uncertainty : std::nullopt;
  }
};

// The best few, measured side by side.
struct Final {
  std::vector<Finalist> rows;  // fastest first, and failures last
  std::optional<double> clblast_ms;
  Coverage winners_coverage;
  int checker_version = 1;
  bool had_oclgrind = false;
  std::vector<std::string> unchecked;  // of the winner

  // Each may be null.
  const Finalist* winner() const;
  const Finalist* original() const;
};

// Whether one is faster by more than the noise of the two. Both need a time.
bool clearly_differ(const Finalist& a, const Finalist& b);

}  // namespace sgemm
