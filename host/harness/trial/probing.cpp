#include "harness/trial/probing.h"

#include <algorithm>

#include "harness/trial/diagnosis.h"
#include "harness/trial/limits.h"
#include "harness/trial/runner.h"
#include "harness/verify/poison.h"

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
    if (c[i] == 0) footprint.zeros++;
    // A kernel that adds to C shows its launch as plainly as one that is right.
    if (c[i] == expected[i] || c[i] == expected[i] + poison) footprint.right++;
    rows[i / shape.n] = columns[i % shape.n] = 1;
  }
  std::tie(footprint.rows, footprint.height) = count_and_span(rows);
  std::tie(footprint.columns, footprint.width) = count_and_span(columns);
  return footprint;
}

class Prober {
 public:
  Prober(const Candidate& candidate, const Settings& settings)
      : candidate_(candidate), settings_(settings), runner_(candidate, settings, true) {}

  Footprint probe(const Shape& shape, const BoundLaunch& launch) {
    if (!operands_ || operands_->shape() != shape) {
      runner_.unload();
      operands_ = std::make_unique<Operands>(Workload{.shape = shape, .data = DataKind::counts},
                                             GuardedEnd::start);
      expected_.resize(shape.elements(kC));
      multiply_on_host(operands_->inputs(), expected_);
    }
    // A kernel that adds to C leaves NaN as it was; one that skips filled cells leaves the rest.
    Footprint footprint;
    double seconds = 0;
    for (const bool finite : {true, false}) {
      if (telling_poison_.value_or(finite) != finite) continue;
      const double before = runner_.processor_seconds();
      const Reply reply = runner_.run(*operands_, {.launch = launch, .finite_poison = finite},
                                      limit_seconds(shape, launch));
      seconds += settings_.device.kind == DeviceKind::cpu ? runner_.processor_seconds() - before
                                                          : median_ms(reply.samples) / 1e3;
      footprint = measure_footprint(shape, operands_->c(), expected_, poison_value(finite));
      if (footprint.written > 0) telling_poison_ = finite;
    }
    footprint.seconds = seconds;
    return footprint;
  }

  // What the latest probe's result shows. That probe must have written to C.
  MistakeKind recognise(const Launch& launch) const {
    const Pattern pattern = find_pattern(operands_->inputs(), launch.by_columns, operands_->c(),
                                         poison_value(telling_poison_.value_or(true)));
    return diagnose_pattern(pattern, operands_->shape(), candidate_, launch).mistake;
  }

 private:
  double limit_seconds(const Shape& shape, const BoundLaunch& launch) const {
    double groups = 1;
    for (size_t i = 0; i < launch.local.size(); i++)
      groups *= double(launch.global[i]) / double(launch.local[i]);
    // One work-item may do the whole product, which on a large shape takes long.
    constexpr double kMostFlopsAlone = 3e8;
    const bool tiny = !launch.local.empty() && groups <= 2 && shape.flops() <= kMostFlopsAlone;
    return launch_limit_seconds(candidate_, settings_, shape,
                                tiny ? std::optional(0.0) : std::nullopt);
  }

  const Candidate& candidate_;
  const Settings& settings_;
  std::unique_ptr<Operands> operands_;
  std::vector<float> expected_;
  Runner runner_;
  std::optional<bool> telling_poison_;
};

}  // namespace

Inference infer_by_probing(const InferenceTask& task, const Candidate& candidate,
                           const Settings& settings) {
  Prober prober(candidate, settings);
  return infer_launch(task, {[&](const Shape& shape, const BoundLaunch& launch) {
                               return prober.probe(shape, launch);
                             },
                             [&](const Launch& launch) { return prober.recognise(launch); }});
}

}  // namespace sgemm
