#include "kernel/inference.h"

#include <algorithm>
#include <set>

#include "core/clock.h"
#include "core/status.h"

namespace sgemm {
namespace {

class Search {
 public:
  Search(const InferenceTask& task, const Probe& probe) : task_(task), probe_(probe) {}

  Inference run() {
    // The likeliest readings get the full search before the unlikely ones get any.
    constexpr size_t kFavourites = 2;
    const std::vector<Launch>& readings = task_.readings;
    for (size_t i = 0; i < readings.size() && !exhausted(); i++) {
      const bool favourite =
          i < kFavourites || readings[i].signature.entry != readings[i - 1].signature.entry;
      if (const auto launch = try_reading(readings[i], favourite)) {
        return {tighten_local_memory(*launch), Evidence::verified};
      }
    }
    if (oversized_) require_within_limits(oversized_->signature, bind(*oversized_), task_.device);
    if (covering_) return {*covering_, Evidence::covers};
    if (wrote_) {
      throw KernelFault(Status::no_launch,
                        "no launch was found under which the kernel writes all of C; give --local "
                        "and --global, or a manifest beside the file");
    }
    const Launch& first = readings.front();
    const Pair local = fixed_local(first).value_or(usual_local_sizes(false).front());
    return {with(first, local, {"M", "N"}), Evidence::guessed};
  }

 private:
  bool exhausted() const {
    // A crash costs a new worker. A kernel that has never done anything else gets fewer tries.
    constexpr double kSeconds = 60;
    return crashes_ >= (wrote_ ? 24 : 4) || clock_.seconds() > kSeconds;
  }

  BoundLaunch bind(const Launch& launch) const {
    return bind_launch(launch, task_.constants, task_.shape);
  }

  static Launch with(Launch launch, const Pair& local, std::vector<std::string> global) {
    launch.local = {std::to_string(local[0]), std::to_string(local[1])};
    launch.global = std::move(global);
    return launch;
  }

  std::optional<Pair> fixed_local(const Launch& reading) const {
    std::vector<int64_t> local = bind(reading).local;
    if (local.empty()) return std::nullopt;
    local.resize(2, 1);
    return Pair{local[0], local[1]};
  }

  // A launch that fails leaves an empty footprint.
  Footprint footprint(const Launch& launch) {
    if (exhausted()) return {};
    try {
      const BoundLaunch bound = bind(launch);
      require_within_limits(launch.signature, bound, task_.device);
      const Footprint result = probe_(bound);
      wrote_ = wrote_ || result.written > 0;
      return result;
    } catch (const KernelFault& fault) {
      // A loop that steps by a fraction of the local size may hang only when that is 1.
      const int hangs_allowed = task_.clues.uses_local_size ? 1 : 0;
      if (fault.status() == Status::timeout && hangs_++ >= hangs_allowed) throw;
      if (fault.status() != Status::refused) crashes_++;
      return {};
    }
  }

  Footprint groups(const Launch& reading, const Pair& local, const Pair& count) {
    return footprint(
        with(reading, local,
             {std::to_string(count[0] * local[0]), std::to_string(count[1] * local[1])}));
  }

  Survey survey(const Launch& reading, const Pair& local, const Footprint& alone) {
    if (alone.written == 0) return {};
    return {alone, {groups(reading, local, {2, 1}), groups(reading, local, {1, 2})}};
  }

  std::vector<Pair> local_sizes(const Launch& reading, bool favourite) {
    if (const auto fixed = fixed_local(reading)) {
      note_if_oversized(reading, *fixed);
      return {*fixed};
    }
    const Survey single =
        hangs_ > 0 ? Survey{} : survey(reading, {1, 1}, groups(reading, {1, 1}, {1, 1}));
    std::vector<Pair> sizes = derived_local_sizes(single);
    const auto append = [&](const std::vector<Pair>& more) {
      sizes.insert(sizes.end(), more.begin(), more.end());
    };
    if (!single.alone.mostly_right())
      append(square_local_sizes(task_.clues, reading.signature.local_bytes));
    if (!sizes.empty()) note_if_oversized(reading, sizes.front());
    const bool flat = single.alone.written > 0 && single.idle(1) && !single.idle(0);
    append(usual_local_sizes(flat || !task_.clues.uses_second_dimension));
    constexpr int64_t kMostItems = 1024;
    if (favourite) append(all_local_sizes(task_.clues, kMostItems));
    if (hangs_ > 0) std::erase(sizes, Pair{1, 1});
    return sizes;
  }

  void note_if_oversized(const Launch& reading, const Pair& local) {
    if (&reading == &task_.readings.front() && local[0] * local[1] > task_.device.max_group_items) {
      oversized_ = with(reading, local, {"M", "N"});
    }
  }

  std::optional<Launch> try_reading(const Launch& reading, bool favourite) {
    std::set<Pair> tried;
    for (const Pair& local : local_sizes(reading, favourite)) {
      if (!tried.insert(local).second) continue;
      // One work-group is cheap, and tells nearly all wrong local sizes from the right one.
      const Footprint alone = groups(reading, local, {1, 1});
      if (!alone.mostly_right() && (covering_ || !favourite || !alone.dense())) continue;
      for (auto& grid :
           possible_grids(survey(reading, local, alone), local, task_.shape, task_.clues)) {
        Launch launch = with(reading, local, std::move(grid));
        if (verify(launch)) return launch;
      }
    }
    // A kernel that takes its sizes from the grid can only be run whole.
    if (favourite && task_.clues.uses_grid_size) {
      for (const auto& grid : {Roles{"M", "N"}, Roles{"N", "M"}}) {
        Launch launch = reading;
        launch.global = grid;
        if (verify(launch)) return launch;
      }
    }
    return std::nullopt;
  }

  bool verify(const Launch& launch) {
    const Footprint all = footprint(launch);
    const int64_t cells = task_.shape.m * task_.shape.n;
    // Leaving out an edge is a bug too; a wrong grid leaves out far more.
    if (all.written * 100 < cells * 99) return false;
    if (!covering_) covering_ = launch;
    return all.mostly_right();
  }

  // Probes give __local parameters all the local memory, which would cost a GPU its occupancy.
  Launch tighten_local_memory(const Launch& launch) {
    const std::vector<int64_t> local = bind(launch).local;
    if (!task_.may_size_local_memory || local.size() < 2 || local[0] == 1 || local[1] == 1)
      return launch;
    Launch tight = launch;
    int64_t side = 0;
    for (size_t i = 0; i < launch.arguments.size(); i++) {
      const Parameter& parameter = launch.signature.parameters[i];
      if (parameter.space != AddressSpace::local) continue;
      if (side == 0) {
        const Footprint tile = groups(launch, {local[0], local[1]}, {1, 1});
        side = std::max({tile.height, tile.width, local[0], local[1]});
      }
      const int64_t bytes = side * (side + 1) * std::max(1, float_lanes(parameter.type)) * 4;
      tight.arguments[i] = std::to_string(std::min(bytes, evaluate(launch.arguments[i], {})));
    }
    return side > 0 && verify(tight) ? tight : launch;
  }

  const InferenceTask& task_;
  const Probe& probe_;
  HostClock clock_;
  int crashes_ = 0;
  int hangs_ = 0;
  bool wrote_ = false;
  std::optional<Launch> covering_;
  std::optional<Launch> oversized_;
};

}  // namespace

Inference infer_launch(const InferenceTask& task, const Probe& probe) {
  return Search(task, probe).run();
}

}  // namespace sgemm
