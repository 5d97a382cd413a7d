#include "harness/launch/launch_search.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {

Launch LaunchSearch::with(Launch launch, const Pair& local, std::vector<std::string> global) {
  launch.local = as_expressions(local);
  launch.global = std::move(global);
  return launch;
}

void LaunchSearch::renew_budget() {
  seconds_ = 0;
  crashes_ = 0;
}

bool LaunchSearch::out_of_time() const {
  constexpr double kSeconds = 40;
  return seconds_ > kSeconds;
}

bool LaunchSearch::exhausted() const {
  // A crash costs a new worker. A kernel that has never done anything else gets fewer tries.
  return crashes_ >= (wrote_ ? 24 : 3) || out_of_time();
}

// A launch that fails leaves an empty footprint.
Footprint LaunchSearch::footprint(const Launch& launch, const Shape& shape) {
  if (exhausted()) return {};
  try {
    const BoundLaunch bound = bind_launch(launch, task_.constants, shape);
    require_within_limits(launch.signature, bound, task_.device);
    const Footprint result = probe_.run(shape, bound);
    seconds_ += result.seconds;
    wrote_ = wrote_ || result.written > 0;
    return result;
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    // A loop that steps by a fraction of the local size may hang only when that is 1.
    const int hangs_allowed = task_.clues.uses_local_size ? 1 : 0;
    if (fault.status() == Status::timeout && hangs_++ >= hangs_allowed) {
      throw KernelFault(Cause::timeout, formatted("{} (while inferring the launch on {})",
                                                  fault.what(), to_string(shape)));
    }
    if (fault.status() != Status::refused) crashes_++;
    return {};
  }
}

Footprint LaunchSearch::groups(const Launch& reading, const Pair& local, const Pair& count) {
  return footprint(with(reading, local, as_expressions({count[0] * local[0], count[1] * local[1]})),
                   shape_);
}

Survey LaunchSearch::survey(const Launch& reading, const Pair& local) {
  const Footprint alone = groups(reading, local, {1, 1});
  if (alone.written == 0) return {};
  return {alone, {groups(reading, local, {2, 1}), groups(reading, local, {1, 2})}};
}

// A group that spans the probe shape may loop over any size, or may only have a large tile.
Pair LaunchSearch::reach(const Launch& reading, const Pair& local, const Footprint& alone) {
  constexpr int64_t kStretch = 32;
  const int64_t unit = unit_of(shape_);
  const Launch one_group = with(reading, local, as_expressions(local));
  // A kernel that is told one size takes the others from it, and cannot be stretched.
  const bool stretches = !takes_one_size(reading.arguments) && !task_.clues.uses_grid_size;
  const Pair longer = {kStretch * shape_.m, kStretch * shape_.n};
  Pair extents = {alone.height, alone.width};
  if (alone.height == shape_.m)
    extents[0] = stretches ? footprint(one_group, {longer[0], unit, unit}).height % longer[0] : 0;
  if (alone.width == shape_.n)
    extents[1] = stretches ? footprint(one_group, {unit, longer[1], unit}).width % longer[1] : 0;
  return extents;
}

std::optional<Pair> LaunchSearch::fixed_local(const Launch& reading) const {
  std::vector<int64_t> local = bind_launch(reading, task_.constants, shape_).local;
  if (local.empty()) return std::nullopt;
  local.resize(2, 1);
  return Pair{local[0], local[1]};
}

// With one work-item along a side, a kernel whose items work together there has none to disagree
// with, so a missing barrier or a wrong index into a tile would pass.
bool LaunchSearch::is_degenerate(const Launch& reading, const Pair& local) const {
  const Clues& clues = task_.clues;
  const bool has_tiles = uses_local_memory(reading.signature);
  if (clues.has_constant_one && !has_tiles) return false;
  if (local == Pair{1, 1}) return clues.uses_items[0] || clues.uses_items[1];
  return has_tiles && clues.uses_local_size &&
         ((local[0] == 1 && clues.uses_local_id[0]) || (local[1] == 1 && clues.uses_local_id[1]));
}

std::vector<Pair> LaunchSearch::likely_sizes(const Launch& reading) {
  const Clues& clues = task_.clues;
  const auto fixed = fixed_local(reading);
  const Survey& single = single_items_ = fixed || hangs_ > 0 ? Survey{} : survey(reading, {1, 1});
  std::vector<Pair> sizes = fixed ? std::vector{*fixed} : derived_local_sizes(single);
  if (!fixed && !single.alone.mostly_right()) {
    const std::vector<Pair> tiles = tile_local_sizes(single, clues, reading.signature.local_bytes);
    sizes.insert(sizes.end(), tiles.begin(), tiles.end());
  }
  if (&reading == &task_.readings.front() && !sizes.empty()) likeliest_size_ = sizes.front();
  if (fixed) return sizes;

  const bool flat = single.alone.written > 0 && single.idle(1) && !single.idle(0);
  // A group with more items than a __local array has floats may overrun it, and seem right.
  const int64_t bytes = reading.signature.local_bytes;
  for (const Pair& size : usual_local_sizes(flat || !clues.uses_items[1])) {
    if ((bytes <= kDriversOwnBytes || size[0] * size[1] * kFloatBytes <= bytes) &&
        !is_degenerate(reading, size))
      sizes.push_back(size);
  }
  std::erase_if(sizes, [&](const Pair& size) {
    return !clues.allows(size) || (hangs_ > 0 && size == Pair{1, 1});
  });
  return sizes;
}

std::optional<Launch> LaunchSearch::try_likely_sizes(const Launch& reading) {
  return exhausted() ? std::nullopt : try_sizes(reading, likely_sizes(reading));
}

std::optional<Launch> LaunchSearch::try_size_of(const Launch& reading, const Launch& known) {
  const std::optional<Pair> local = fixed_local(known);
  return local ? try_sizes(reading, {*local}) : std::nullopt;
}

// A kernel that takes its sizes from the grid can only be run whole.
std::optional<Launch> LaunchSearch::try_whole_grids(const Launch& reading) {
  const Clues& clues = task_.clues;
  if (!clues.uses_grid_size) return std::nullopt;
  std::vector<Launch> sized = {reading};
  if (uses_local_memory(reading.signature) && !fixed_local(reading)) {
    // The driver's choice of work-group would not fit its tile, which is square as a rule.
    std::set<int64_t> sides = {16};
    std::ranges::copy_if(clues.numbers, std::inserter(sides, sides.end()), [&](int64_t side) {
      return side >= 4 && side * side <= task_.device.max_group_items &&
             unit_of(shape_) % side == 0;
    });
    sized.clear();
    for (const int64_t side : sides)
      sized.push_back(with(reading, {side, clues.uses_items[1] ? side : 1}, {}));
  }
  for (Launch& launch : sized) {
    for (const Roles& grid : {Roles{"M", "N"}, Roles{"N", "M"}}) {
      launch.global = clues.uses_second_dimension ? grid : Roles{grid[0]};
      if (is_right(launch)) return tighten_local_memory(launch, {1, 1});
    }
  }
  return std::nullopt;
}

std::optional<Launch> LaunchSearch::try_all_sizes(const Launch& reading) {
  constexpr int64_t kMostItems = 1024;
  if (fixed_local(reading)) return std::nullopt;
  std::vector<Pair> sizes =
      task_.local_hints.empty() ? all_local_sizes(task_.clues, kMostItems) : task_.local_hints;
  std::erase_if(sizes, [&](const Pair& size) { return is_degenerate(reading, size); });
  return try_sizes(reading, sizes);
}

std::optional<Launch> LaunchSearch::try_sizes(const Launch& reading,
                                              const std::vector<Pair>& sizes) {
  std::set<Pair> tried;
  for (const Pair& local : sizes) {
    if (!tried.insert(local).second) continue;
    // One work-group is cheap, and tells nearly all wrong local sizes from the right one.
    const Footprint alone = groups(reading, local, {1, 1});
    if (alone.dense()) note_tiling(reading, local, alone);
    if (!alone.mostly_right()) continue;
    const Pair extents = reach(reading, local, alone);
    if (extents[0] >= shape_.m || extents[1] >= shape_.n) {
      // The grid shows only on a shape that needs several groups.
      const Shape roomy{std::max(shape_.m, 2 * extents[0]), std::max(shape_.n, 2 * extents[1]),
                        shape_.k};
      LaunchSearch larger(task_, roomy, probe_);
      if (auto launch = larger.try_grids(reading, local, extents)) return launch;
      seconds_ += larger.seconds_;
    } else if (auto launch = try_grids(reading, local, extents)) {
      return launch;
    }
  }
  return std::nullopt;
}

std::optional<Launch> LaunchSearch::try_grids(const Launch& reading, const Pair& local,
                                              const Pair& extents) {
  for (const Launch& launch : over_all_of_c(reading, local, extents)) {
    if (is_right(launch)) return tighten_local_memory(launch, extents);
  }
  return std::nullopt;
}

std::vector<Launch> LaunchSearch::over_all_of_c(const Launch& reading, const Pair& local,
                                                const Pair& extents) {
  std::vector<Launch> launches;
  const Survey surveyed = survey(reading, local);
  if (surveyed.alone.written == 0) return launches;
  for (auto& grid : possible_grids(surveyed, local, extents, task_.clues)) {
    launches.push_back(with(reading, local, std::move(grid)));
  }
  return launches;
}

// Leaving out an edge is a bug too; a wrong grid leaves out far more.
bool LaunchSearch::covers(const Footprint& all) const {
  return all.written * 100 >= shape_.m * shape_.n * 99;
}

bool LaunchSearch::is_right(const Launch& launch) {
  const Footprint all = footprint(launch, shape_);
  return covers(all) && all.mostly_right();
}

// The kernel is told of a small product, in the probe shape's large buffers, and gets a grid of
// three times its size. With no edge tests, the last third in each dimension stores sums of its
// own.
bool LaunchSearch::works_past_edges(const Launch& single_items) {
  constexpr Shape kSmall{64, 64, 64};
  const BoundLaunch exact = bind_launch(single_items, task_.constants, kSmall);
  const auto stored = [&](std::optional<size_t> shorter) {
    BoundLaunch larger = exact;
    for (size_t i = 0; i < larger.global.size(); i++) {
      if (!parse_integer(single_items.global[i])) larger.global[i] *= i == shorter ? 2 : 3;
    }
    return probe_.run(shape_, larger);
  };
  try {
    const Footprint all = stored(std::nullopt);
    if (all.zeros > 0) return false;  // it tests its loads
    for (size_t i = 0; i < exact.global.size(); i++) {
      if (!parse_integer(single_items.global[i]) && stored(i).written >= all.written) return false;
    }
    return true;
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault&) {
    return false;
  }
}

Launch LaunchSearch::exact_if_unguarded(const Launch& launch) {
  const Signature& signature = launch.signature;
  // One float is too little to tell from what some drivers report of any kernel.
  const bool has_local_memory =
      uses_local_memory(signature) ||
      (task_.clues.mentions_local_memory && signature.local_bytes >= kFloatBytes);
  const Pair single{1, 1};
  if (!task_.may_fit_local || has_local_memory || !signature.required_local.empty() ||
      launch.local.empty() || hangs_ > 0)
    return launch;
  seconds_ = 0;
  const Footprint alone = groups(launch, single, {1, 1});
  if (alone.written == 0) return launch;
  const auto is_told = [&](const char* size) {
    return std::ranges::count(launch.arguments, size) > 0;
  };
  const bool cannot_test = !takes_one_size(launch.arguments) && !(is_told("M") && is_told("N"));
  std::optional<Footprint> rounded;
  for (const Launch& exact : over_all_of_c(launch, single, reach(launch, single, alone))) {
    if (!cannot_test && !works_past_edges(exact)) continue;
    // Its local size must be free.
    if (!rounded) rounded = footprint(launch, shape_);
    const Footprint all = footprint(exact, shape_);
    if (covers(all) && all.right >= rounded->right) return on_exact_grid(exact, launch.local);
  }
  return launch;
}

void LaunchSearch::refuse_if_group_is_too_large() const {
  if (!likeliest_size_) return;
  const Launch launch = with(task_.readings.front(), *likeliest_size_, {"1", "1"});
  require_within_limits(launch.signature, bind_launch(launch, task_.constants, shape_),
                        task_.device);
}

// Probes give __local parameters all the local memory, which would cost a GPU its occupancy.
Launch LaunchSearch::tighten_local_memory(const Launch& launch, const Pair& tile) {
  const Pair local = fixed_local(launch).value_or(Pair{1, 1});
  if (!task_.may_size_local_memory || local[0] == 1 || local[1] == 1) return launch;
  const int64_t side = std::max({tile[0], tile[1], local[0], local[1]});
  Launch tight = launch;
  for (size_t i = 0; i < launch.arguments.size(); i++) {
    const Parameter& parameter = launch.signature.parameters[i];
    if (parameter.space != AddressSpace::local) continue;
    const int64_t bytes = side * (side + 1) * std::max(1, float_lanes(parameter.type)) * 4;
    tight.arguments[i] = std::to_string(std::min(bytes, evaluate(launch.arguments[i], {})));
  }
  return tight.arguments != launch.arguments && is_right(tight) ? tight : launch;
}

}  // namespace sgemm
