#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/shape.h"
#include "base/statistics.h"
#include "base/status.h"
#include "engine/manifest/manifest.h"

// What a study finds out, in the pieces in which it is journalled.

namespace sgemm {

// What became of one configuration.
struct Evaluation {
  Variables parameters;
  Status status = Status::ok;
  std::string message;
  bool failed_at_edges = false;  // right on the roundest of the other shapes, and not on them all
  std::vector<double> times_ms;
  Manifest launch;     // for a .cl file, the one that it ran under
  double seconds = 0;  // of the budget, since the record before
  std::string timestamp;
  bool resumed = false;

  std::optional<double> median_ms() const {
    return status == Status::ok ? std::optional(median(times_ms)) : std::nullopt;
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
  Status status = Status::ok;
  std::string message;
  std::optional<double> median_ms;
  std::optional<double> uncertainty;  // as a share of the median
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

using Record = std::variant<Original, Evaluation, Final>;

}  // namespace sgemm
