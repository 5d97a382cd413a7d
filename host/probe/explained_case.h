#pragma once

#include <map>

#include "base/progress.h"
#include "harness/trial/outcome.h"
#include "harness/trial/trial.h"
#include "probe/explanation.h"

namespace sgemm {

// One shape of `sgemm explain`: what the model says, and what was measured.
struct ExplainedCase {
  std::string name;
  Question question;
  std::string dtype;
  Machine machine;
  Explanation strategies;
  std::map<std::string, Outcome> measured;  // by strategy
  std::vector<Outcome> kernels;             // for the roofline

  bool is_of_fast() const { return !strategies.front().plan.parameters.empty(); }
  std::optional<double> measured_us(const StrategyCost& strategy) const;
  // The recommended strategy's measured time over the least one.
  std::optional<double> regret() const;
};

// Checks and times `fast` with the plan of each strategy, and the named built-in kernels beside
// it. A CPU's `fast` has only plain tiles.
void measure_case(ExplainedCase& explained, const std::vector<std::string>& kernels,
                  const Settings& settings, Progress& progress);

// How good the model was, over all that was measured.
struct Accuracy {
  double median_error = 0;  // of the predicted times, as a share of the measured
  int64_t cases = 0;
  int64_t good_choices = 0;  // within a tenth of the best measured strategy
};

std::optional<Accuracy> accuracy_of(const std::vector<ExplainedCase>& cases);

}  // namespace sgemm
