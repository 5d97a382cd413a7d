#include "trial/probing.h"

#include <algorithm>

#include "core/poison.h"
#include "trial/limits.h"
#include "trial/runner.h"

namespace sgemm {
namespace {

// How many marks there are, and how far it is from the first to the last.
std::pair<int64_t, int64_t> count_and_span(const std::vector<char>& marks) {
  const auto first = std::find(marks.begin(), marks.end(), 1);
  const auto last = std::find(marks.rbegin(), marks.rend(), 1).base();
  return {std::count(marks.begin(), marks.end(), 1), std::max<int64_t>(0, last - first)};
}

Footprint measure_footprint(const Shape& shape, std::span<const float> c,
                            std::span<const float> expected, float poison) {
  Footprint footprint;
  std::vector<char> rows(shape.m);
  std::vector<char> columns(shape.n);
  for (int64_t i = 0; i < std::ssize(c); i++) {
    if (same_bits(c[i], poison)) continue;
    footprint.written++;
    // A kernel that adds to C shows its launch as plainly as one that is right.
    if (c[i] == expected[i] || c[i] == expected[i] + poison) footprint.right++;
    rows[i / shape.n] = columns[i % shape.n] = 1;
  }
  std::tie(footprint.rows, footprint.height) = count_and_span(rows);
  std::tie(footprint.columns, footprint.width) = count_and_span(columns);
  return footprint;
}

}  // namespace

Inference infer_by_probing(const InferenceTask& task, const Contender& contender,
                           const Settings& settings) {
  const Operands operands({.shape = task.shape, .data = DataKind::counts}, GuardedEnd::start);
  std::vector<float> expected(task.shape.elements(kC));
  multiply_on_host(operands.inputs(), expected);

  Runner runner(contender, settings, true);
  std::optional<bool> telling_poison;
  return infer_launch(task, [&](const BoundLaunch& launch) {
    double groups = 1;
    for (size_t i = 0; i < launch.local.size(); i++)
      groups *= double(launch.global[i]) / double(launch.local[i]);
    const bool tiny = !launch.local.empty() && groups <= 2;
    const double seconds = launch_limit_seconds(contender, settings, task.shape,
                                                tiny ? std::optional(0.0) : std::nullopt);

    // A kernel that adds to C leaves NaN as it was, and one that skips filled cells leaves the
    // rest.
    Footprint footprint;
    for (const bool finite : {true, false}) {
      if (telling_poison.value_or(finite) != finite) continue;
      runner.run(operands, {.launch = launch, .finite_poison = finite}, seconds);
      footprint = measure_footprint(task.shape, operands.c(), expected, poison_value(finite));
      if (footprint.written > 0) telling_poison = finite;
    }
    return footprint;
  });
}

}  // namespace sgemm
