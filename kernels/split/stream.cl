// The multiply of operands that are not packed, for shapes where reading them is much of the cost.
// tile.cl has a drawing and the parameters.
//
// Each warp loads its own 16 rows through staging buffers, and gives the tensor cores their
// fragments from its registers. The warps share the work of splitting the columns, whose parts go
// through two buffers in local memory.
#define ROW_VECTORS (COLUMNS / 16)
#define BLOCKS 1
#define STAGING_BUFFERS (STAGES / K_BLOCK_LAYERS)
// Plain OpenCL cannot read other work-items' registers, so there the rows go through a buffer too.
#define LINES (COLUMNS + EMULATED * ROWS)
#include "split/epilogue.cl"
#include "split/mma_k_block.cl"
#include "split/staging.cl"
#if WGMMA
#include "split/wgmma_k_block.cl"
#endif

#define WARPS (4 * WARPGROUPS)
#define BUFFER_SIZE (K_BLOCK_LAYERS * LAYER_SIZE + COLUMNS / 4)

#if WGMMA && WARPGROUPS == 2
// The second warpgroup makes its parts after each barrier and the first before it, so that they
// play ping-pong with the tensor cores. The second's columns must then be a k-block ahead.
INLINE int own_lag(void) { return own_warpgroup(); }
INLINE void barrier_if(bool wanted) {
  if (wanted) __asm__ volatile("bar.sync 1, 256;" ::: "memory");
}
#define BARRIER_BEFORE_PARTS(lag) barrier_if(lag)
#define BARRIER_AFTER_PARTS(lag) barrier_if(!lag)
#else
INLINE int own_lag(void) { return 0; }
#define BARRIER_BEFORE_PARTS(lag)
#define BARRIER_AFTER_PARTS(lag) barrier(CLK_LOCAL_MEM_FENCE)
#endif

// Where only some warps have columns, work-groups differ in which, to spread a core's load.
INLINE uint column_block_of(uint warp) {
  return ROW_VECTORS == WARPS ? warp : (warp + (uint)get_group_id(0)) % WARPS;
}

INLINE void split_columns(__local const float* staging, uint column_block, float lossy_below,
                          __local uint4* buffer) {
  const uint first = column_block * BLOCK_LINES;
  Block block;
  read_staging(staging, COLUMNS_ALONG_K, &block);
  Fragments fragments;
  const float2 pair = split_block(&block, lossy_below, false, &fragments);
  STORE_FRAGMENTS(__local, buffer + first * LINE_SIZE, LAYER_SIZE, fragments)
  if (own_lane() % 4 == 0) ((__local float2*)(SCALES_IN(buffer) + first))[own_lane() / 4] = pair;
#if WGMMA
  FENCE_ASYNC_PROXY();
#endif
}

INLINE float2 split_rows(const Block* block, float lossy_below, __local uint4* own_rows,
                         RowParts* row_parts) {
#if EMULATED
  Fragments fragments;
  const float2 pair = split_block(block, lossy_below, false, &fragments);
  STORE_FRAGMENTS(__local, own_rows, LAYER_SIZE, fragments)
#else
  const float2 pair = split_block(block, lossy_below, false, row_parts);
#endif
#if WGMMA
  complete_fragments(row_parts);
#endif
  return pair;
}

INLINE void add_k_block(Sums* sums, __local const uint4* own_rows, RowParts* row_parts,
                        float2 row_scales, __local uint4* buffer) {
#if WGMMA
  const uint b[K_BLOCK_LAYERS] = {(uint)(size_t)buffer / 16,
                                  (uint)(size_t)buffer / 16 + LAYER_SIZE};
  float d[8 * ROW_VECTORS];
  start_products_rs(row_parts, b, d);
  WGMMA_WAIT(d);
  add_products(sums, d, row_scales, SCALES_IN(buffer), false);
#else
#if EMULATED
  FOR_EACH(part, 2) read_rows(own_rows, part, row_parts);
#endif
  FOR_EACH(q, ROW_VECTORS) {
    ColumnParts column_parts;
    float d[8];
    read_columns(buffer + q * BLOCK_LINES * LINE_SIZE, &column_parts);
    multiply_low_rows(row_parts, &column_parts, d);
    multiply_high_rows(row_parts, &column_parts, d);
    add_vectors(sums, q, d, row_scales,
                ((__local const float4*)SCALES_IN(buffer))[4 * q + own_lane() % 4]);
  }
  bound_rows(sums, row_scales);
#endif
}

__kernel GROUP_OF(ITEMS) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 buffers[2][BUFFER_SIZE] __attribute__((aligned(128)));
  __local uint4 rings[WARPS + ROW_VECTORS][RING_SIZE] __attribute__((aligned(128)));
  __local float4 bound_pairs[COLUMNS / 2];
  __local Bound* column_bounds = (__local Bound*)bound_pairs;
  const uint item = get_local_id(0);
  const uint warp = same_in_warp(item / 32), top = warp * BLOCK_LINES,
             column_block = column_block_of(warp);
  const bool has_columns = column_block < ROW_VECTORS || ROW_VECTORS == WARPS;
  const int lag = own_lag();
  __local uint4* row_ring = rings[warp];
  __local uint4* column_ring = rings[WARPS + column_block % ROW_VECTORS];
  Loader row_loader, column_loader;
  FOR_EACH_UNIT(unit_id, s, takes_tensor_cores(status, parity, first_panel)) {
    const WorkUnit unit = work_unit(s, unit_id);
    const Tile tile = unit.tile;
    const int depths = depth_of(s, unit, K_BLOCK_DEPTH);
    row_loader =
        open_loader(Rows, rows, tile.product, first_row(tile) + top, unit.first_k_block, depths);
    column_loader =
        open_loader(Columns, columns, tile.product, first_column(tile) + column_block * BLOCK_LINES,
                    unit.first_k_block, has_columns ? depths : 0);
#pragma unroll 1
    for (int k_block = 0; k_block < STAGING_BUFFERS; k_block++) {
      FILL(COLUMNS, &column_loader, column_ring, k_block);
      FILL(ROWS, &row_loader, row_ring, k_block);
      cp_async_commit();
    }
    Sums sums;
    clear_sums(&sums);
    Bound column_bound = 0.0f;
#pragma unroll 1
    for (int k_block = -lag; k_block < unit.k_blocks; k_block++) {
      if (k_block >= 0) BARRIER_BEFORE_PARTS(lag);
      wait_for_staging();
      const uint ahead = k_block + lag;
      if (has_columns && ahead < unit.k_blocks) {
        split_columns(staging_buffer(column_ring, ahead), column_block, tolerance.lossy_below,
                      buffers[ahead % 2]);
      }
      Block block;
      read_staging(staging_buffer(row_ring, k_block), ROWS_ALONG_K, &block);
      warp_barrier();
      FILL(COLUMNS, &column_loader, column_ring, ahead);
      if (!lag || k_block >= 0) FILL(ROWS, &row_loader, row_ring, k_block);
      cp_async_commit();
      if (lag && k_block < 0) continue;
      __local uint4* buffer = buffers[(uint)k_block % 2];
      __local uint4* own_rows = buffer + (COLUMNS + top) * LINE_SIZE;
      RowParts row_parts;
      const float2 row_scales = split_rows(&block, tolerance.lossy_below, own_rows, &row_parts);
      BARRIER_AFTER_PARTS(lag);
      add_k_block(&sums, own_rows, &row_parts, row_scales, buffer);
      column_bound = with_scale(column_bound, SCALES_IN(buffer)[item % COLUMNS]);
    }
    if (item < COLUMNS) column_bounds[item] = column_bound;
    barrier(CLK_LOCAL_MEM_FENCE);
    store_sums(MULTIPLY_ARGUMENTS, unit, top, 0, &sums, column_bounds);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
