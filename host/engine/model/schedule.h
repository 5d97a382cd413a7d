#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/shape.h"

namespace sgemm {

// How the tiles of C are shared among work-groups. The numbers are the values of STRATEGY.
enum class TileStrategy {
  tiled = 1,    // a tile each
  split_k,      // every tile is cut along K into the same number of work units
  stream_k,     // whole waves of tiles, and then the k-blocks of the rest in even shares
  merge_batch,  // several products lie along the diagonal of each tile
};

std::string_view to_string(TileStrategy strategy);

// What a work-group takes in one k-block.
struct Tile {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t padding = 1;  // a product's rows and columns take up a multiple of this
};

// As the kernels take it: kernels/common/schedule.cl has the same members, and explains them.
struct Schedule {
  int32_t m, n, k, batch;
  int32_t tile_m, tile_n;
  int32_t tiles_down, tiles_across;
  int32_t band;
  int32_t merge;
  int32_t lines_m, lines_n;
  int32_t k_blocks;
  int32_t whole_tiles, shared_tiles, sharers;
  int32_t periods, inverse;

  Shape shape() const { return {m, n, k, batch}; }
  int64_t jobs() const { return int64_t{whole_tiles} + sharers; }
  int64_t slots() const { return int64_t{shared_tiles} + sharers; }
  int64_t partial_bytes() const;
  // The jobs that have work units of two tiles.
  int64_t second_units() const { return shared_tiles - periods; }
  TileStrategy strategy() const;
};

// The most tiles that a schedule can number.
constexpr int64_t kMostTiles = int64_t{1} << 29;

bool has_too_many_tiles(const Shape& shape, const Tile& tile);

// `wave` is how many work-groups are to share the work, where tiles are shared. Gives nothing where
// the strategy would come to no more than plain tiles.
std::optional<Schedule> make_schedule(const Shape& shape, const Tile& tile, int64_t band,
                                      TileStrategy strategy, int64_t wave);

}  // namespace sgemm
