#include "engine/model/schedule.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/arithmetic.h"

namespace sgemm {
namespace {

// By Euclid's algorithm, for numbers with no common factor.
int64_t modular_inverse(int64_t value, int64_t modulus) {
  value %= modulus;
  return value <= 1 ? value : modulus - modular_inverse(modulus, value) * modulus / value;
}

std::optional<Schedule> share_tiles(Schedule schedule, int64_t shared, int64_t sharers) {
  // The kernels multiply sharers by k-blocks in 32 bits.
  const int64_t k_blocks = shared * schedule.k_blocks;
  if (shared == 0 || sharers > k_blocks || sharers * k_blocks > kMaxSize || sharers <= shared)
    return {};
  schedule.whole_tiles -= int32_t(shared);
  schedule.shared_tiles = int32_t(shared);
  schedule.sharers = int32_t(sharers);
  schedule.periods = int32_t(std::gcd(shared, sharers));
  schedule.inverse =
      int32_t(modular_inverse(sharers / schedule.periods, shared / schedule.periods));
  return schedule;
}

int64_t most_sharers(const Schedule& schedule, int64_t shared) {
  const int64_t k_blocks = std::max<int64_t>(1, shared * schedule.k_blocks);
  return std::min(k_blocks, kMaxSize / k_blocks);
}

}  // namespace

std::string_view to_string(TileStrategy strategy) {
  constexpr std::array kNames = {"tiled", "split_k", "stream_k", "merge_batch"};
  return kNames.at(size_t(strategy) - 1);
}

int64_t Schedule::partial_bytes() const { return slots() * tile_m * tile_n * kFloatBytes; }

TileStrategy Schedule::strategy() const {
  if (merge > 1) return TileStrategy::merge_batch;
  if (sharers == 0) return TileStrategy::tiled;
  return whole_tiles > 0 || second_units() > 0 ? TileStrategy::stream_k : TileStrategy::split_k;
}

bool has_too_many_tiles(const Shape& shape, const Tile& tile) {
  return double(shape.batch) * double(ceil_div(shape.m, tile.m)) *
             double(ceil_div(shape.n, tile.n)) >
         double(kMostTiles);
}

std::optional<Schedule> make_schedule(const Shape& shape, const Tile& tile, int64_t band,
                                      TileStrategy strategy, int64_t wave) {
  const int64_t down = ceil_div(shape.m, tile.m);
  const int64_t across = ceil_div(shape.n, tile.n);
  const int64_t tiles = shape.batch * down * across;
  const auto padded = [&](int64_t lines) {
    return int32_t(std::min(round_up(lines, tile.padding), kMaxSize));
  };
  Schedule schedule{.m = int32_t(shape.m),
                    .n = int32_t(shape.n),
                    .k = int32_t(shape.k),
                    .batch = int32_t(shape.batch),
                    .tile_m = int32_t(tile.m),
                    .tile_n = int32_t(tile.n),
                    .tiles_down = int32_t(down),
                    .tiles_across = int32_t(across),
                    .band = int32_t(std::min(band, down)),
                    .merge = 1,
                    .lines_m = padded(shape.m),
                    .lines_n = padded(shape.n),
                    .k_blocks = int32_t(ceil_div(shape.k, tile.k)),
                    .whole_tiles = int32_t(tiles)};
  switch (strategy) {
    case TileStrategy::split_k:
      return share_tiles(schedule, tiles,
                         std::min(wave, most_sharers(schedule, tiles)) / tiles * tiles);
    case TileStrategy::stream_k:
      return share_tiles(schedule, tiles % wave,
                         std::min(wave, most_sharers(schedule, tiles % wave)));
    case TileStrategy::merge_batch:
      schedule.merge =
          int32_t(std::min({shape.batch, tile.m / schedule.lines_m, tile.n / schedule.lines_n}));
      if (schedule.merge < 2) return {};
      schedule.whole_tiles = int32_t(ceil_div(shape.batch, schedule.merge));
      return schedule;
    default:
      return schedule;
  }
}

}  // namespace sgemm
