#include "harness/races/samples.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/status.h"
#include "harness/launch/bound_launch.h"
#include "harness/source/clues.h"
#include "harness/source/suspects.h"

namespace sgemm {
namespace {

constexpr int64_t kLeastSide = 16;

// How far apart the sizes are at which the grid grows.
int64_t tile_along(const Launch& launch, const Variables& constants, Shape shape,
                   int64_t Shape::*size) {
  constexpr int64_t kLargestTile = 256;
  std::vector<int64_t> growths;
  std::vector<int64_t> grid;
  for (int64_t step = 0; step <= 2 * kLargestTile && growths.size() < 3; step++, shape.*size += 1) {
    try {
      const std::vector<int64_t> global = bind_launch(launch, constants, shape).global;
      if (std::exchange(grid, global) != global) growths.push_back(step);
    } catch (const KernelFault&) {
      continue;  // the launch is not meant for this size
    } catch (const InputError&) {
      continue;
    }
  }
  return growths.size() < 3 ? kLeastSide : round_up(kLeastSide, growths[2] - growths[1]);
}

// The largest of the kernel's numbers that could be the depth of what it stages.
int64_t tile_depth(const Clues& clues, const Signature& signature, int64_t side, int64_t unit) {
  constexpr int64_t kDeepest = 128;
  // The size of a __local argument does not show, and its tile is square as a rule.
  const bool is_passed = uses_local_memory(signature) && signature.local_bytes <= kDriversOwnBytes;
  int64_t depth = is_passed ? std::min(side, kDeepest) : kLeastSide;
  for (const int64_t number : clues.numbers) {
    const bool fits = number * side * kFloatBytes <= signature.local_bytes;
    if (number > depth && number <= kDeepest && unit % number == 0 && fits) depth = number;
  }
  return depth;
}

// Ascending, from `least` or just past it, with the size's remainder by the tile or by more.
std::vector<int64_t> sizes_up_to(int64_t size, int64_t tile, int64_t least) {
  std::set<int64_t> sizes = {size};
  for (int64_t unit = tile; unit <= size; unit *= 2)
    sizes.insert({unit + size % tile, unit + size % unit});
  std::erase_if(sizes, [&](int64_t other) { return other < least && other < size; });
  return {sizes.begin(), sizes.end()};
}

}  // namespace

Samples::Samples(std::string_view source, const Launch& launch, const Variables& constants)
    : conditions_(source, launch, constants),
      returns_early_(return_before_barrier(Outline(source, launch.signature.entry)) != nullptr) {
  const Clues clues = find_clues(source);
  const Shape regular = probe_shapes(clues, {1, 1, 1}, false).front();
  unit_ = unit_of(regular);
  tile_ = {tile_along(launch, constants, regular, &Shape::m),
           tile_along(launch, constants, regular, &Shape::n)};
  tile_.k = tile_depth(clues, launch.signature, std::min(tile_.m, tile_.n), unit_);
}

bool Samples::is_multiple(const Shape& shape) const {
  return shape.m % tile_.m == 0 && shape.n % tile_.n == 0 && shape.k % tile_.k == 0;
}

Shape Samples::rounded_up(const Shape& shape) const {
  return {round_up(std::max(shape.m, 2 * tile_.m), tile_.m),
          round_up(std::max(shape.n, 2 * tile_.n), tile_.n),
          round_up(std::max(shape.k, 2 * tile_.k), tile_.k)};
}

Shape Samples::rounded_far_up(const Shape& shape) const {
  return rounded_up({round_up(shape.m, unit_), round_up(shape.n, unit_), round_up(shape.k, unit_)});
}

double Samples::work_of(const Shape& sample) const {
  return double(round_up(sample.m, tile_.m)) * double(round_up(sample.n, tile_.n)) *
         double(round_up(sample.k, tile_.k));
}

bool Samples::is_small(const Shape& sample) const {
  constexpr double kLittleWork = 65536;
  return work_of(sample) <= kLittleWork;
}

// Two steps along K, and two tiles each way if that is little work.
Samples::Sizes Samples::sizes_like(const Shape& shape) const {
  const int64_t past = is_small(rounded_up({1, 1, 1})) ? 1 : 0;
  return {sizes_up_to(shape.m, tile_.m, tile_.m + past),
          sizes_up_to(shape.n, tile_.n, tile_.n + past),
          sizes_up_to(shape.k, tile_.k, tile_.k + 1)};
}

// K comes first, as the work goes with it. The last of each list is the shape's own size.
Shape Samples::first_on_path(const Sizes& sizes, const Shape& shape) const {
  const std::vector<bool> path = conditions_.on(shape);
  for (const int64_t k : sizes[2]) {
    for (size_t both = 0; both < sizes[0].size() + sizes[1].size(); both++) {
      for (size_t i = 0; i <= both && i < sizes[0].size(); i++) {
        if (both - i >= sizes[1].size()) continue;
        const Shape sample{sizes[0][i], sizes[1][both - i], k};
        if (conditions_.on(sample) == path) return sample;
      }
    }
  }
  return {shape.m, shape.n, shape.k};
}

std::vector<Shape> Samples::like(const Shape& shape) const {
  const Shape itself{shape.m, shape.n, shape.k};
  std::vector<Shape> samples = {first_on_path(sizes_like(shape), shape)};
  // These are for a kernel that needs equal sizes, or multiples of more than its tile shows.
  for (const int64_t unit : {std::lcm(std::lcm(tile_.m, tile_.n), tile_.k), unit_}) {
    const auto cut = [&](int64_t size) {
      return std::min(size, size % unit == 0 && unit == tile_.k ? 2 * unit : unit + size % unit);
    };
    const Shape sample{cut(shape.m), cut(shape.n), cut(shape.k)};
    if (sample != itself && std::ranges::count(samples, sample) == 0 &&
        conditions_.on(sample) == conditions_.on(shape))
      samples.push_back(sample);
  }
  if (samples.back() != itself) samples.push_back(itself);
  return samples;
}

Shape Samples::with_all_edges(const Shape& shape) const {
  // Whether only some work-items of a group return depends on the remainders themselves.
  if (returns_early_) return like(shape).front();
  Sizes sizes = sizes_like(shape);
  sizes[0].insert(sizes[0].begin(), tile_.m + 5);
  sizes[1].insert(sizes[1].begin(), tile_.n + 7);
  sizes[2].insert(sizes[2].begin(), tile_.k + 11);
  return first_on_path(sizes, shape);
}

}  // namespace sgemm
