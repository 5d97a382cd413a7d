#include "probe/explanation.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/format.h"
#include "engine/model/fast_plan.h"

namespace sgemm {
namespace {

using Plans = std::vector<KernelPlan>;

void require_numberable(const Shape& shape, const Tile& smallest) {
  if (has_too_many_tiles(shape, smallest) || shape.flops() > 0x1p62) {
    throw InputError(formatted("{} is too large to explain: the limits are {} tiles and 2^62 flops",
                               to_string(shape), kMostTiles));
  }
}

bool has_one_tile_each(const Schedule& schedule) {
  return schedule.batch > 1 && schedule.tiles_down == 1 && schedule.tiles_across == 1;
}

// `by_rows` take their tiles row by row, and `banded` in bands.
Explanation choose_for_each(const Plans& by_rows, const Plans& banded, int64_t cores) {
  Explanation explanation;
  const bool is_batch = by_rows.front().schedule.batch > 1;
  const auto add = [&](const char* name, const Plans& plans, TileStrategy strategy,
                       const char* obstacle, bool whole_entries = false) {
    const KernelPlan* best = nullptr;
    for (const KernelPlan& plan : plans) {
      if (plan.schedule.strategy() != strategy ||
          (whole_entries && !has_one_tile_each(plan.schedule)))
        continue;
      if (best == nullptr || plan.cost.predicted_us < best->cost.predicted_us) best = &plan;
    }
    explanation.push_back(best != nullptr
                              ? StrategyCost{name, "", *best, cores}
                              : StrategyCost{name, obstacle, explanation.at(0).plan, cores});
  };
  add("tiled", by_rows, TileStrategy::tiled, "");
  add("sliding_window", banded, TileStrategy::tiled, "");
  add("split_k", banded, TileStrategy::split_k,
      "the tiles already fill the device, or K is too short to split");
  add("stream_k", banded, TileStrategy::stream_k,
      "the last wave of tiles leaves too few cores idle");
  add("iter_batch", banded, TileStrategy::tiled,
      is_batch ? "each product of the batch is larger than a tile" : "there is no batch", true);
  add("merge_batch", banded, TileStrategy::merge_batch,
      is_batch ? "no two products of the batch fit in a tile" : "there is no batch");
  return explanation;
}

}  // namespace

double StrategyCost::redundant_share() const {
  return 1 - plan.schedule.shape().flops() / plan.cost.flops;
}

double StrategyCost::flops_per_step() const {
  const Schedule& schedule = plan.schedule;
  return plan.cost.flops / (schedule.whole_tiles + schedule.shared_tiles) / schedule.k_blocks;
}

int64_t StrategyCost::steps_per_core() const {
  const Schedule& schedule = plan.schedule;
  const int64_t whole = ceil_div(schedule.whole_tiles, cores) * schedule.k_blocks;
  if (schedule.sharers == 0) return whole;
  return whole + ceil_div(schedule.sharers, cores) *
                     ceil_div(int64_t{schedule.shared_tiles} * schedule.k_blocks, schedule.sharers);
}

std::string_view StrategyCost::limit() const {
  const Cost& cost = plan.cost;
  if (cost.launch_us > std::max(cost.compute_us, cost.memory_us)) return "launch";
  return cost.memory_us > cost.compute_us ? "memory" : "compute";
}

Explanation explain_fast(const DeviceInfo& device, const Machine& machine, const Shape& shape) {
  require_numberable(shape, {4, 4});
  return choose_for_each(fast_plans(device, machine, shape, {{"BAND", 1}}),
                         fast_plans(device, machine, shape, {}), machine.cores);
}

Explanation explain_ideal(const Machine& machine, const Question& question) {
  constexpr int64_t kKBlockDepth = 32;
  const auto [m, n, k, batch] = question.shape;
  const Tile most = question.tile.value_or(Tile{128, 128});
  const int64_t merge = question.merge.value_or(std::min({batch, most.m / m, most.n / n}));
  if (merge > batch || merge * std::max(m, n) > kMaxSize) {
    throw InputError(
        formatted("{} entries of {} cannot be merged; merge fewer, or give a larger batch", merge,
                  to_string(question.shape)));
  }
  Tile tile{std::min(m, most.m), std::min(n, most.n), std::min(k, kKBlockDepth)};
  require_numberable(question.shape, tile);
  const auto add = [&](Plans& plans, const Tile& taken, int64_t band, TileStrategy strategy) {
    if (const auto schedule = make_schedule(question.shape, taken, band, strategy, machine.cores)) {
      plans.push_back(
          {.schedule = *schedule,
           .wave = machine.cores,
           .cost = predict(machine, {taken, 1, {}, question.element_bytes}, *schedule)});
    }
  };
  Plans by_rows;
  Plans banded;
  // The squarest window reads least.
  const auto band =
      int64_t(std::ceil(std::sqrt(double(machine.cores) * double(tile.n) / double(tile.m))));
  add(banded, tile, band, TileStrategy::split_k);
  add(banded, tile, band, TileStrategy::stream_k);
  // Where a tile is a whole entry, or several, so is a k-block.
  if (merge > 1) add(banded, {merge * m, merge * n, k}, 1, TileStrategy::merge_batch);
  if (batch > 1 && tile.m == m && tile.n == n) tile.k = k;
  add(by_rows, tile, 1, TileStrategy::tiled);
  add(banded, tile, band, TileStrategy::tiled);
  Explanation explanation = choose_for_each(by_rows, banded, machine.cores);
  if (question.merge == 1) explanation.back().obstacle = "--merge 1 merges nothing";
  return explanation;
}

const StrategyCost& recommend(const Explanation& explanation) {
  const auto rank = [](const StrategyCost& strategy) {
    const Cost& cost = strategy.plan.cost;
    // The sums of equal times differ in their last bits.
    return std::tuple{!strategy.applies(), float(cost.predicted_us), cost.read_bytes,
                      strategy.name != "iter_batch"};
  };
  return *std::ranges::min_element(explanation,
                                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

}  // namespace sgemm
