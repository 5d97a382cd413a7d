// The tile scheduler, which shares the tiles of C among the work-groups.
//
// Tiles are numbered through the whole batch, and each is `k_blocks` deep. The first `whole_tiles`
// are a job each. The k-blocks of the others are laid end to end and cut into `sharers` even jobs:
//
//   tiles    |  0  |  1  |  2  |    3    |    4    |
//   jobs     |  0  |  1  |  2  |  3  |  4  |   5   |    job 4 has work units in tiles 3 and 4
//
// That is Stream-K, and split-K is the case where the cuts fall between tiles too. Each work unit
// of a shared tile goes to a slot of its own, and reduce.cl adds the slots up in a fixed order.
#include "common/basics.cl"

// host/model/schedule.h has the same members.
typedef struct {
  int m, n, k, batch;
  int tile_m, tile_n;
  int tiles_down, tiles_across;
  int band;              // tile rows that are walked together, so that neighbours share the cache
  int merge;             // products in a tile; they lie along its diagonal
  int lines_m, lines_n;  // m and n with their padding
  int k_blocks;
  int whole_tiles, shared_tiles, sharers;
  int periods, inverse;  // see only_unit_id
} Schedule;

typedef struct {
  int product;   // the first
  int products;  // that are merged into it
  int top, left;
} Tile;

// A work unit is the part of a job that lies in one tile.
typedef struct {
  Tile tile;
  int first_k_block, k_blocks;
  int slot;  // -1 for a whole tile
} WorkUnit;

// The tile swizzle: numbers run down each column of a band, then across it, then band by band.
INLINE Tile place_tile(Schedule s, int number) {
  const uint each = s.tiles_down * s.tiles_across;
  const uint within = number % each;
  const uint band_tiles = s.band * s.tiles_across;
  const uint band_top = within / band_tiles * s.band;
  const uint band_height = min((uint)s.band, s.tiles_down - band_top);
  Tile tile;
  tile.product = number / each * s.merge;
  tile.products = min(s.merge, s.batch - tile.product);
  tile.top = (band_top + within % band_tiles % band_height) * s.tile_m;
  tile.left = within % band_tiles / band_height * s.tile_n;
  return tile;
}

// These give the first k-block of a sharer, and the sharer of a k-block, counted through the shared
// tiles. The host keeps the products within 32 bits.
INLINE uint share_start(Schedule s, uint sharer) {
  return sharer * (s.shared_tiles * s.k_blocks) / s.sharers;
}
INLINE uint sharer_of(Schedule s, uint k_block) {
  return ((k_block + 1) * s.sharers - 1) / (s.shared_tiles * s.k_blocks);
}

// Id 2j is the first work unit of job j, and 2j + 1 is its second, if it has one.
INLINE WorkUnit work_unit(Schedule s, int unit_id) {
  int number = unit_id / 2;
  WorkUnit unit;
  unit.first_k_block = 0;
  unit.k_blocks = s.k_blocks;
  unit.slot = -1;
  if (number >= s.whole_tiles) {
    const int sharer = number - s.whole_tiles;
    const uint start = share_start(s, sharer);
    const int shared = start / s.k_blocks + unit_id % 2;
    unit.first_k_block = max((int)start - shared * s.k_blocks, 0);
    unit.k_blocks =
        min((int)share_start(s, sharer + 1) - shared * s.k_blocks, s.k_blocks) - unit.first_k_block;
    unit.slot = sharer + shared;
    number = s.whole_tiles + shared;
  }
  unit.tile = place_tile(s, number);
  return unit;
}

// Returns a work unit's extent along K. Its last k-block may be short.
INLINE int depth_of(Schedule s, WorkUnit unit, int k_block_depth) {
  return min((long)unit.k_blocks * k_block_depth, s.k - (long)unit.first_k_block * k_block_depth);
}

// This is for kernels with a work-group for each work unit, which spares a loop and its registers.
//
// The second units come after all the jobs, the longest first. So each starts as the work-group
// with the rest of its share ends, and Stream-K stays even. The cuts repeat `periods` times over
// the shared tiles, and within a period, tile r * inverse has the r-th longest second unit.
INLINE int only_unit_id(Schedule s) {
  const int second = (int)get_group_id(0) - (s.whole_tiles + s.sharers);
  if (second < 0) return 2 * get_group_id(0);
  const uint period = s.shared_tiles / s.periods;
  const uint tile = (1 + second / s.periods) * s.inverse % period + second % s.periods * period;
  // Rounding may leave the unit no k-blocks. Its zeros then go to a slot that is not read.
  return 2 * (s.whole_tiles + tile * s.sharers / s.shared_tiles) + 1;
}

INLINE int next_unit_id(Schedule s, int unit_id) {
  const int sharer = unit_id / 2 - s.whole_tiles;
  const bool has_second =
      unit_id % 2 == 0 && sharer >= 0 &&
      share_start(s, sharer) / s.k_blocks != (share_start(s, sharer + 1) - 1) / s.k_blocks;
  return has_second ? unit_id + 1 : 2 * (unit_id / 2 + (int)get_num_groups(0));
}

INLINE bool is_unit_id(Schedule s, int unit_id) {
  return unit_id < 2 * (s.whole_tiles + s.sharers);
}

// A persistent kernel has fewer work-groups than jobs, and each takes every so many. A kernel that
// is not wanted finds no work, as PoCL 3.1 miscompiles a return that comes before a barrier.
#define FOR_EACH_UNIT(unit_id, s, wanted)                                          \
  _Pragma("unroll 1") for (int unit_id = (wanted) ? 2 * get_group_id(0) : INT_MAX; \
                           is_unit_id(s, unit_id); unit_id = next_unit_id(s, unit_id))
