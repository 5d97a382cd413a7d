#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/model/plan.h"

// What the cost model says of each strategy on one shape, for `sgemm explain`.

namespace sgemm {

// What is to be explained.
struct Question {
  Shape shape;
  int64_t element_bytes = 4;
  std::optional<int64_t> merge;  // batch entries in a merged product
  std::optional<Tile> tile;
};

struct StrategyCost {
  std::string name;
  std::string obstacle;  // why it comes to no more than plain tiles, whose figures it then has
  KernelPlan plan;       // with no parameters for an ideal kernel
  int64_t cores = 1;

  bool applies() const { return obstacle.empty(); }
  // Of padding, and of what merged entries compute off the diagonal.
  double redundant_share() const;
  double waves() const { return double(plan.schedule.jobs()) / double(plan.wave); }
  double flops_per_step() const;
  // Of the busiest core.
  int64_t steps_per_core() const;
  double flops_per_core() const { return flops_per_step() * double(steps_per_core()); }
  // "compute", "memory" or "launch".
  std::string_view limit() const;
};

// In the order of the documented names: tiled, sliding_window, split_k, stream_k, iter_batch and
// merge_batch.
using Explanation = std::vector<StrategyCost>;

// With the best variant of `fast` for each strategy. Both throw InputError for a shape with more
// tiles than a schedule can number.
Explanation explain_fast(const DeviceInfo& device, const Machine& machine, const Shape& shape);
// With a kernel that runs at the core's full rate.
Explanation explain_ideal(const Machine& machine, const Question& question);

// The soonest done; among equals the one that reads least, and then the simplest.
const StrategyCost& recommend(const Explanation& explanation);

}  // namespace sgemm
