#include "harness/launch/geometry.h"

#include <algorithm>

#include "base/format.h"

namespace sgemm {
namespace {

std::string group_count(std::string_view size, int64_t tile) {
  return tile == 1 ? std::string(size) : formatted("ceil_div({}, {})", size, tile);
}

std::string times(const std::string& groups, int64_t items) {
  if (groups == "1") return std::to_string(items);
  return items == 1 ? groups : formatted("{} * {}", groups, items);
}

}  // namespace

bool Survey::rows_first() const {
  if (!idle(0)) return doubled[0].height > alone.height;
  return idle(1) ? alone.height > alone.width : doubled[1].width > alone.width;
}

std::vector<Pair> derived_local_sizes(const Survey& single_items) {
  const auto& [alone, doubled] = single_items;
  if (alone.written == 0) return {};
  const int64_t tile_rows = std::max(doubled[0].height, doubled[1].height) - alone.height;
  const int64_t tile_columns = std::max(doubled[0].width, doubled[1].width) - alone.width;
  const int64_t down = std::max<int64_t>(1, tile_rows / alone.rows);
  const int64_t across = std::max<int64_t>(1, tile_columns / alone.columns);
  const int64_t items = down * across;
  if (items == 1) return {};

  std::vector<Pair> sizes = {{down, across}, {across, down}, {items, 1}};
  if (!single_items.rows_first()) std::swap(sizes[0], sizes[1]);
  for (int64_t x = 1; x < items; x++) {
    if (items % x == 0) sizes.push_back({x, items / x});
  }
  return sizes;
}

std::vector<Pair> tile_local_sizes(const Survey& single_items, const Clues& clues,
                                   int64_t local_bytes) {
  const Footprint& item = single_items.alone;
  Pair outputs = {std::max<int64_t>(1, item.rows), std::max<int64_t>(1, item.columns)};
  if (!single_items.rows_first()) std::swap(outputs[0], outputs[1]);
  std::vector<Pair> sizes;
  for (auto side = clues.numbers.rbegin(); side != clues.numbers.rend(); ++side) {
    const int64_t floats = local_bytes / int64_t{sizeof(float)};
    if (!clues.uses_items[1] && *side <= floats) sizes.push_back({*side, 1});
    if (!clues.uses_items[1] || *side * *side > floats) continue;
    if (*side % outputs[0] == 0 && *side % outputs[1] == 0)
      sizes.push_back({*side / outputs[0], *side / outputs[1]});
    sizes.push_back({*side, *side});
  }
  return sizes;
}

bool holds_tiles_of(const Footprint& group, const Pair& local, const Clues& clues,
                    int64_t local_bytes) {
  constexpr int64_t kMostPadding = 4;
  const int64_t floats = local_bytes / int64_t{sizeof(float)};
  if (!clues.uses_items[1] && floats == local[0]) return true;
  if (!clues.numbers.contains(group.height) || !clues.numbers.contains(group.width)) return false;
  const int64_t sides = group.height + group.width;
  return std::ranges::any_of(clues.numbers, [&](int64_t depth) {
    const auto fits = [&](int64_t held) {
      const int64_t padding = held - sides * depth;
      return padding >= 0 && padding <= kMostPadding * std::max(sides, 2 * depth) &&
             4 * padding <= held;
    };
    return fits(floats) || fits(floats / 2);  // it may have two buffers for each
  });
}

std::vector<Pair> usual_local_sizes(bool one_dimension) {
  if (one_dimension) return {{256, 1}, {64, 1}, {16, 1}, {1, 1}};
  return {{16, 16}, {8, 8}, {4, 4}, {1, 1}};
}

std::vector<Pair> all_local_sizes(const Clues& clues, int64_t most_items) {
  std::set<int64_t> sides = clues.numbers;
  for (int64_t side = 1; side <= most_items; side *= 2) sides.insert(side);
  std::vector<Pair> sizes;
  for (const int64_t x : sides) {
    for (const int64_t y : sides) {
      if (x * y <= most_items && clues.allows({x, y})) sizes.push_back({x, y});
    }
  }
  std::ranges::stable_sort(sizes,
                           [](const Pair& a, const Pair& b) { return a[0] * a[1] < b[0] * b[1]; });
  return sizes;
}

std::vector<std::vector<std::string>> possible_grids(const Survey& survey, const Pair& local,
                                                     const Pair& reach, const Clues& clues) {
  const Footprint& tile = survey.alone;
  // A group that spans C either loops over all of it, or strides by the size of the grid.
  const auto groups = [&](std::string_view size, int64_t extent, size_t dimension) {
    if (extent > 0) return group_count(size, extent);
    const bool strides = clues.uses_grid_size && (dimension == 0 || clues.uses_second_dimension);
    return strides ? group_count(size, local.at(dimension)) : "1";
  };
  const auto plane = [&](bool rows_first) {
    const std::string down = groups("M", reach[0], rows_first ? 0 : 1);
    const std::string across = groups("N", reach[1], rows_first ? 1 : 0);
    return std::vector{times(rows_first ? down : across, local[0]),
                       times(rows_first ? across : down, local[1])};
  };
  const auto line = [&](const std::string& count) {
    return std::vector{times(count, local[0]), std::to_string(local[1])};
  };

  std::vector<std::vector<std::string>> grids;
  if (reach == Pair{0, 0} && clues.uses_grid_size && !clues.uses_second_dimension) {
    grids.push_back(line(group_count("M * N", local[0])));
  }
  const bool numbered = survey.idle(1) && reach[0] > 0 && reach[1] > 0;
  if (tile.dense() && numbered) {
    grids.push_back(line(group_count("M", reach[0]) + " * " + group_count("N", reach[1])));
  }
  if (survey.idle(1) && (!tile.dense() || (numbered && std::min(tile.height, tile.width) == 1))) {
    const auto elements = line(group_count("M * N", tile.written));
    grids.insert(clues.uses_global_id ? grids.begin() : grids.end(), elements);
  }
  if (tile.dense()) {
    grids.push_back(plane(survey.rows_first()));
    grids.push_back(plane(!survey.rows_first()));
  }
  return grids;
}

}  // namespace sgemm
