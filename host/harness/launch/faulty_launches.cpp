// The part of the search that finds a launch for a kernel that is right under none.

#include <algorithm>

#include "harness/launch/launch_search.h"
#include "harness/source/defines.h"

namespace sgemm {
namespace {

// A grid that fits a transposed result does not fit the loads.
Launch with_sizes_exchanged(Launch launch) {
  for (auto* sizes : {&launch.local, &launch.global}) {
    for (std::string& size : *sizes) size = substitute(size, {{"M", "N"}, {"N", "M"}});
  }
  return launch;
}

// Whether a group's footprint is as large as the groups are apart, and it takes all the work-items
// to make it so.
bool reaches_next_group(const Footprint& group, const Pair& local, const Survey& single_items) {
  const auto& [item, doubled] = single_items;
  return group.written == item.written * local[0] * local[1] &&
         group.height == std::max(doubled[0].height, doubled[1].height) - item.height &&
         group.width == std::max(doubled[0].width, doubled[1].width) - item.width;
}

}  // namespace

void LaunchSearch::note_tiling(const Launch& reading, const Pair& local, const Footprint& alone) {
  const auto is_noted = [&](const Tiling& tiling) {
    return tiling.reading == &reading && tiling.local == local;
  };
  const bool is_usual = &reading == task_.readings.data() ||
                        (task_.readings.size() > 1 && &reading == &task_.readings[1]);
  if (!is_usual || std::ranges::any_of(tilings_, is_noted)) return;
  const Clues& clues = task_.clues;
  const bool any_size_does = uses_local_memory(reading.signature)
                                 ? clues.uses_local_size && single_items_.alone.mostly_right()
                                 : !clues.uses_local_id[0] && !clues.uses_local_id[1];
  // A global id makes the groups lie side by side whatever their size.
  const bool fills_its_tile =
      !clues.uses_global_id && reaches_next_group(alone, local, single_items_);
  const bool is_confirmed = fixed_local(reading) || alone.mostly_right() || any_size_does ||
                            fills_its_tile ||
                            holds_tiles_of(alone, local, clues, reading.signature.local_bytes);
  tilings_.push_back({&reading, local, is_confirmed});
}

std::vector<LaunchSearch::Tiling> LaunchSearch::likeliest_tilings(const Launch& reading) const {
  constexpr size_t kMostTries = 4;
  std::vector<Tiling> found;
  for (const bool is_confirmed : {true, false}) {
    for (const Tiling& tiling : tilings_) {
      if (tiling.reading == &reading && tiling.is_confirmed == is_confirmed &&
          found.size() < kMostTries)
        found.push_back(tiling);
    }
  }
  return found;
}

std::vector<Launch> LaunchSearch::repeated_over_c(const Tiling& tiling) {
  const Launch& reading = *tiling.reading;
  const Footprint alone = groups(reading, tiling.local, {1, 1});
  const Pair extents = reach(reading, tiling.local, alone);
  std::vector<Launch> launches;
  // Otherwise its grid would not show.
  if (extents[0] < shape_.m && extents[1] < shape_.n)
    launches = over_all_of_c(reading, tiling.local, extents);
  // A wrong index can hide from the stretched probes that each work-item has a whole line.
  const Pair of_lines = {alone.height == shape_.m ? alone.width : 0,
                         alone.width == shape_.n ? alone.height : 0};
  for (const size_t side : {0, 1}) {
    if (!task_.clues.uses_second_dimension && of_lines.at(side) == tiling.local[0])
      launches.insert(launches.begin(), with(reading, tiling.local, {side == 0 ? "N" : "M", "1"}));
  }
  return launches;
}

MistakeKind LaunchSearch::mistake_in(const Footprint& all, const Launch& launch) const {
  return all.written == 0 ? MistakeKind::none : probe_.recognise(launch);
}

MistakeKind LaunchSearch::mistake_under(const Launch& launch) {
  return mistake_in(footprint(launch, shape_), launch);
}

std::optional<Launch> LaunchSearch::any_with_mistake() {
  if (!wrote_) return std::nullopt;
  renew_budget();
  for (size_t i = 0; i < std::min(task_.readings.size(), kUsualReadings); i++) {
    for (const Tiling& tiling : likeliest_tilings(task_.readings[i])) {
      // With idle work-items, a launch over all of C may be slow enough to pass for a hang.
      const int64_t items = tiling.local[0] * tiling.local[1];
      if (!tiling.is_confirmed && groups(*tiling.reading, tiling.local, {1, 1}).written < items)
        continue;
      for (const Launch& launch : repeated_over_c(tiling)) {
        const Footprint all = footprint(launch, shape_);
        const MistakeKind mistake = mistake_in(all, launch);
        // Any other holes in C may be the grid's fault.
        if (mistake == MistakeKind::none || (!covers(all) && mistake != MistakeKind::offset_twice))
          continue;
        // So may a sum that stops early, if the work-items share it.
        if (mistake == MistakeKind::dropped_tile && !tiling.is_confirmed) continue;
        const Launch exact = exact_if_unguarded(launch);
        return mistake == MistakeKind::transposed_result ? with_sizes_exchanged(exact) : exact;
      }
    }
  }
  return std::nullopt;
}

std::optional<LaunchSearch::Cover> LaunchSearch::any_that_covers() {
  renew_budget();
  for (const Tiling& tiling : likeliest_tilings(task_.readings.front())) {
    for (const Launch& launch : repeated_over_c(tiling)) {
      const Footprint all = footprint(launch, shape_);
      if (covers(all))
        return Cover{launch, tiling.is_confirmed || mistake_in(all, launch) != MistakeKind::none};
    }
  }
  return std::nullopt;
}

}  // namespace sgemm
