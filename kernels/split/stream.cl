// The multiply of operands that are not packed, for shapes where reading them is much of the cost.
//
// Each warp reads its own 16 rows from the caller's matrix, and gives their parts to the tensor
// cores from its registers. The warps share the work of turning the columns into parts, which go
// through two buffers in local memory. The next step's floats arrive while this one is multiplied.
#define QUADS (COLUMNS / 16)
#define BLOCKS 1
// Plain OpenCL cannot read another work-item's registers, so there the rows go through a buffer
// too.
#define LINES (COLUMNS + EMULATED * ROWS)
#define LAYER_SIZE (LINES * LINE_SIZE)
#include "split/block.cl"
#include "split/mma_step.cl"
#include "split/store.cl"
#if WGMMA
#include "split/wgmma_step.cl"
#endif

#define ITEMS (128 * WARPGROUPS)
#define WARPS (4 * WARPGROUPS)
// A buffer holds a step: two layers, and then the columns' scales.
#define BUFFER_SIZE (STEP_LAYERS * LAYER_SIZE + COLUMNS / 4)

// An operand on its way in.
typedef struct {
  Reader reader;
  Block block;
  int depths;  // that are yet to be read
} Feed;

INLINE void read_next(Feed* feed, bool along_k, bool aligned) {
  if (feed->depths > 0) read_block(&feed->reader, feed->depths, along_k, aligned, &feed->block);
  feed->depths -= STEP_DEPTH;
}

INLINE uint own_warp(void) { return (uint)get_local_id(0) / 32; }
// Where only some warps have columns, work-groups differ in which, to spread a core's load.
INLINE uint own_column_block(void) {
  return QUADS == WARPS ? own_warp() : (own_warp() + (uint)get_group_id(0)) % WARPS;
}
INLINE __local float* scales_in(__local uint4* buffer) {
  return (__local float*)(buffer + STEP_LAYERS * LAYER_SIZE);
}
INLINE __local uint4* own_rows_in(__local uint4* buffer) {
  return buffer + (COLUMNS + own_warp() * BLOCK_LINES) * LINE_SIZE;
}

INLINE void split_columns(Feed* feed, float lossy_below, __local uint4* buffer) {
  if (own_column_block() >= QUADS) return;
  const uint first = own_column_block() * BLOCK_LINES;
  Fragments fragments;
  const float2 pair = split_block(&feed->block, lossy_below, &fragments);
  STORE_FRAGMENTS(__local, buffer + first * LINE_SIZE, LAYER_SIZE, fragments)
  if (own_lane() % 4 == 0) ((__local float2*)(scales_in(buffer) + first))[own_lane() / 4] = pair;
#if WGMMA
  __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
  read_next(feed, COLUMNS_ALONG_K, COLUMNS_ALIGNED);
}

INLINE float2 split_rows(Feed* feed, float lossy_below, __local uint4* buffer,
                         RowParts* row_parts) {
#if EMULATED
  Fragments fragments;
  const float2 pair = split_block(&feed->block, lossy_below, &fragments);
  STORE_FRAGMENTS(__local, own_rows_in(buffer), LAYER_SIZE, fragments)
#else
  const float2 pair = split_block(&feed->block, lossy_below, row_parts);
#endif
#if WGMMA
  complete_fragments(row_parts);
#endif
  read_next(feed, ROWS_ALONG_K, ROWS_ALIGNED);
  return pair;
}

INLINE void add_step(Sums* sums, Bound* column_bound, RowParts* row_parts, float2 row_scales,
                     __local uint4* buffer) {
#if WGMMA
  const uint b[STEP_LAYERS] = {(uint)(size_t)buffer / 16, (uint)(size_t)buffer / 16 + LAYER_SIZE};
  float d[8 * QUADS];
  start_fragments(row_parts, b, d);
  finish_step(d);
  add_products(sums, d, row_scales, scales_in(buffer));
#else
#if EMULATED
  FOR_EACH(part, 2) read_rows(own_rows_in(buffer), part, row_parts);
#endif
  FOR_EACH(q, QUADS) {
    ColumnParts column_parts;
    float d[8];
    read_columns(buffer + q * BLOCK_LINES * LINE_SIZE, &column_parts);
    multiply_low_rows(row_parts, &column_parts, d);
    multiply_high_rows(row_parts, &column_parts, d);
    add_quads(sums, q, d, row_scales,
              ((__local const float4*)scales_in(buffer))[4 * q + own_lane() % 4]);
  }
  bound_rows(sums, row_scales);
#endif
  *column_bound = with_step(*column_bound, scales_in(buffer)[(uint)get_local_id(0) % COLUMNS]);
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 buffers[2][BUFFER_SIZE] __attribute__((aligned(128)));
  __local float4 bound_pairs[COLUMNS / 2];
  __local Bound* column_bounds = (__local Bound*)bound_pairs;
  const uint item = get_local_id(0);
  const uint top = own_warp() * BLOCK_LINES;
  const float lossy_below = tolerance.lossy_below;
  FOR_EACH_TURN(turn, s, takes_tensor_cores(verdict, bank, first_panel)) {
    const Piece piece = piece_of(s, turn);
    const Tile tile = piece.tile;
    Feed row_feed, column_feed;
    row_feed.depths = column_feed.depths = depth_of(s, piece, STEP_DEPTH);
    column_feed.reader = open_reader(Columns, columns, tile.product,
                                     first_column(tile) + own_column_block() * BLOCK_LINES,
                                     piece.first_step, COLUMNS_ALONG_K, COLUMNS_ALIGNED);
    row_feed.reader = open_reader(Rows, rows, tile.product, first_row(tile) + top, piece.first_step,
                                  ROWS_ALONG_K, ROWS_ALIGNED);
    if (own_column_block() < QUADS) read_next(&column_feed, COLUMNS_ALONG_K, COLUMNS_ALIGNED);
    read_next(&row_feed, ROWS_ALONG_K, ROWS_ALIGNED);
    Sums sums;
    clear_sums(&sums);
    Bound column_bound = 0.0f;
    RowParts row_parts;
#if WGMMA && WARPGROUPS == 2 && STAGGER
    // The second warpgroup makes its parts after each barrier and the first before it, so that they
    // take turns at the tensor cores.
#define STEP_BARRIER() __asm__ volatile("bar.sync 1, 256;" ::: "memory")
    if (own_warpgroup() == 1) {
      split_columns(&column_feed, lossy_below, buffers[0]);
#pragma unroll 1
      for (uint step = 0; step < piece.steps; step++) {
        STEP_BARRIER();
        if (step + 1 < piece.steps) split_columns(&column_feed, lossy_below, buffers[1 - step % 2]);
        const float2 row_scales = split_rows(&row_feed, lossy_below, buffers[step % 2], &row_parts);
        add_step(&sums, &column_bound, &row_parts, row_scales, buffers[step % 2]);
      }
    } else
#else
#define STEP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif
    {
#pragma unroll 1
      for (uint step = 0; step < piece.steps; step++) {
        split_columns(&column_feed, lossy_below, buffers[step % 2]);
        const float2 row_scales = split_rows(&row_feed, lossy_below, buffers[step % 2], &row_parts);
        STEP_BARRIER();
        add_step(&sums, &column_bound, &row_parts, row_scales, buffers[step % 2]);
      }
    }
    if (item < COLUMNS) column_bounds[item] = column_bound;
    barrier(CLK_LOCAL_MEM_FENCE);
    store_sums(MULTIPLY_ARGUMENTS, piece, top, 0, &sums, column_bounds);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
