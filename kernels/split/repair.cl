// Ends a call of `split`: adds up any partial sums, and computes in FP32 each element of C that has
// its flag set, or all of them if the tensor cores were passed over. It leaves the flags clear.
//
// While few microtiles have a flag, a work-group takes one at a time and shares out its depths.
// Past `most_microtiles` that would cost more than the block tiles of `fast`, which then take over.
// The count depends on the data alone, so every run gives the same bits.
//
// Its parameters are those of fast/gpu.cl, and:
//   PASSES   a bit for each pass: 1 partial sums, 2 microtiles, 4 block tiles. A GPU does all three
//            in one launch; PoCL would take minutes to compile that
#include "common/output.cl"
#include "split/status.cl"

// Which elements a tile of `fast` stores: all, or those with a flag.
typedef struct {
  __global const uint* flags;  // at the tile's corner; null for all
  uint across;
} Filter;

INLINE int4 passed_by(Filter filter, Output output, int row, int column) {
  if (!filter.flags || row >= output.rows || column >= output.columns) return -1;
  const uint word = filter.flags[(long)(row / MICROTILE_M) * filter.across + column / MICROTILE_N];
  return ((uint4)(word >> flag_at(row, column)) & (uint4)(1, 2, 4, 8)) != (uint4)0;
}

#define HAS_FILTER
#define SCALAR_STORES 0
#include "fast/tile.cl"
#define MAX_ITEM_VECTORS 4
#include "common/slots.cl"

// Loads four lines from `line` on at depth k. Those past the edge repeat the last.
INLINE float4 four_lines(__global const float* matrix, long stride, uint line, uint extent, long k,
                         bool along_k, bool aligned) {
  if (aligned && !along_k)
    return *(__global const float4*)(matrix + k * stride + min(line, extent - 4));
#define LINE(i) \
  matrix[along_k ? min(line + i, extent - 1) * stride + k : k * stride + min(line + i, extent - 1)]
  return (float4)(LINE(0), LINE(1), LINE(2), LINE(3));
}

INLINE void repair_microtile(__global const float* A, Strides a, __global const float* B, Strides b,
                             __global float* C, Update update, Schedule s, long microtile,
                             uint word, __local float* memory) {
  const uint item = get_local_id(0);
  const uint left = microtile % microtiles_across(s.n) * MICROTILE_N;
  const uint top = microtile / microtiles_across(s.n) % microtiles_down(s.m) * MICROTILE_M;
  const long product = microtile / microtiles_across(s.n) / microtiles_down(s.m);
  A += a.offset + product * a.batch;
  B += b.offset + product * b.batch;
  float8 sums[MICROTILE_M];
  FOR_EACH(i, MICROTILE_M) sums[i] = 0.0f;
#pragma unroll 4
  for (long k = item; k < s.k; k += ITEMS) {
    const float4 x = four_lines(A, a.line, top, s.m, k, A_ALONG_K, A_ALIGNED);
    const float8 y = (float8)(four_lines(B, b.line, left, s.n, k, B_ALONG_K, B_ALIGNED),
                              four_lines(B, b.line, left + 4, s.n, k, B_ALONG_K, B_ALIGNED));
    sums[0] += x.x * y, sums[1] += x.y * y, sums[2] += x.z * y, sums[3] += x.w * y;
  }
  // Work-item w adds up a 32nd of the sums of element w % 32, and then the first 32 finish.
  FOR_EACH(i, MICROTILE_M) vstore8(sums[i], 0, memory + 33 * item + i * MICROTILE_N);
  barrier(CLK_LOCAL_MEM_FENCE);
  __local float* own = memory + 33 * (item - item % 32) + item % 32;
  float sum = 0.0f;
  for (int i = 0; i < 32; i++) sum += own[33 * i];
  *own = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 32 && (word >> item & 1) != 0) {
    for (int i = 32; i < ITEMS; i += 32) sum += own[33 * i];
    __global float* c = C + update.strides.offset + product * update.strides.batch +
                        (top + item / MICROTILE_N) * update.strides.line + left +
                        item % MICROTILE_N;
    *c = update.beta == 0.0f ? update.alpha * sum : update.alpha * sum + update.beta * *c;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void count_repairs(__global Status* status, uint count) {
  if (count > 0 && atomic_add(&status->repaired_low, count) + count < count)
    atomic_inc(&status->repaired_high);
}

// Microtiles are dealt round-robin, so that a row or a column of them is shared out too.
INLINE void repair_microtiles(__global const float* A, Strides a, __global const float* B,
                              Strides b, __global float* C, Update update, Schedule s,
                              __global uint* flags, __global Status* status, long microtiles,
                              __local float* memory, __local uint2* found, __local uint* count) {
  const uint item = get_local_id(0);
  const long groups = get_num_groups(0);
#pragma unroll 1
  for (long first = get_group_id(0); first < microtiles; first += ITEMS * groups) {
    if (item == 0) *count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long own = first + item * groups;
    const uint word = own < microtiles ? flags[own] : 0;
    if (word != 0) {
      found[atomic_inc(count)] = (uint2)(item, word);
      flags[own] = 0;
      count_repairs(status, popcount(word));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint total = *count;
#pragma unroll 1
    for (uint i = 0; i < total; i++)
      repair_microtile(A, a, B, b, C, update, s, first + found[i].x * groups, found[i].y, memory);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Counts the flags of a tile that are the work-item's to count, and may clear them.
INLINE uint visit_flags(__global uint* corner, Schedule s, Tile tile, bool clears) {
  uint count = 0;
  for (uint i = get_local_id(0); i < TILE_M / MICROTILE_M * (TILE_N / MICROTILE_N); i += ITEMS) {
    const int row = i / (TILE_N / MICROTILE_N), column = i % (TILE_N / MICROTILE_N);
    if (row * MICROTILE_M >= s.m - tile.top || column * MICROTILE_N >= s.n - tile.left) continue;
    __global uint* word = corner + (long)row * microtiles_across(s.n) + column;
    count += popcount(*word);
    if (clears) *word = 0;
  }
  return count;
}

INLINE void repair_tiles(__global const float* A, Strides a, __global const float* B, Strides b,
                         __global float* C, Update update, Schedule s, __global uint* flags,
                         __global Status* status, int tiles, bool all, __local float4* memory,
                         __local uint* count) {
#pragma unroll 1
  for (int number = get_group_id(0); number < tiles; number += get_num_groups(0)) {
    const WorkUnit unit = {place_tile(s, number), 0, s.k_blocks, -1};
    const Tile tile = unit.tile;
    __global uint* corner = flags + microtile_at(s.m, s.n, tile.product, tile.top, tile.left);
    if (get_local_id(0) == 0) *count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint own = all ? 0 : visit_flags(corner, s, tile, false);
    if (own > 0) atomic_add(count, own);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint flagged = *count;
    // A loop and not a branch, as PoCL 3.1 miscompiles barriers in some branches.
#pragma unroll 1
    for (int left = all || flagged > 0; left > 0; left--) {
      float4 sums[ITEM_M][ITEM_N / 4];
      multiply_unit(open_operand(A, a, unit, tile.top, s.m, s.lines_m, A_ALONG_K),
                    open_operand(B, b, unit, tile.left, s.n, s.lines_n, B_ALONG_K), s.k, memory,
                    sums);
      const Filter filter = {all ? 0 : corner, microtiles_across(s.n)};
      store_tile(s, output_to_c(s, tile, C, update), filter, sums, memory);
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    if (flagged > 0) visit_flags(corner, s, tile, true);
    if (get_local_id(0) == 0) {
      count_repairs(status,
                    all ? min(TILE_M, s.m - tile.top) * min(TILE_N, s.n - tile.left) : flagged);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// `shared` is the schedule of the multiply, and `s` that of the tiles of `fast`.
__kernel GROUP_OF(ITEMS) void repair(__global const float* restrict A, Strides a,
                                     __global const float* restrict B, Strides b, __global float* C,
                                     Update update, __global const float4* restrict partials,
                                     Schedule shared, Reduction reduction, Schedule s,
                                     __global uint* flags, __global Status* status, int parity,
                                     int was_packed, uint most_microtiles) {
  __local float4 memory[LARGER(MEMORY_VECTORS, 33 * ITEMS / 4)];
  __local uint2 found[ITEMS];
  __local uint count;
  const bool fallback = was_packed && needs_fallback(status->panels + parity);
  const uint microtiles = status->panels[parity].microtiles;
  if (get_global_id(0) == 0) {
    const PanelCounts empty = {0};
    status->panels[1 - parity] = empty;
  }
  if (PASSES & 1) add_slots(partials, C, update, shared, reduction, !fallback, true, memory);
  const bool by_tiles = fallback || microtiles > most_microtiles;
  if (PASSES & 2)
    repair_microtiles(A, a, B, b, C, update, s, flags, status,
                      microtiles > 0 && !by_tiles ? microtile_at(s.m, s.n, s.batch, 0, 0) : 0,
                      (__local float*)memory, found, &count);
  if (PASSES & 4)
    repair_tiles(A, a, B, b, C, update, s, flags, status, by_tiles ? s.whole_tiles : 0, fallback,
                 memory, &count);
}
