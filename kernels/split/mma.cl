// The multiply of two packed operands with mma.sync. tile.cl has a drawing and the parameters.
//
// The tensor cores must not wait for local memory. So a warp reads the next 16 columns of its warp
// tile while it multiplies these, and its copies are spread through a k-block. The barrier comes
// before a k-block's last columns, whose products then cover the first reads of the next.
#define ROW_VECTORS (COLUMNS / 32)
#define BLOCKS 2
#define LINES (ROWS + COLUMNS)
#include "split/cp_async.cl"
#include "split/epilogue.cl"
#include "split/mma_k_block.cl"

#define BUFFERS (STAGES / K_BLOCK_LAYERS)
#define BUFFER_SIZE (K_BLOCK_LAYERS * LAYER_SIZE + LINES / 4)
// Copies run this many k-blocks ahead, into the buffer that all warps have just left.
#define AHEAD LARGER(BUFFERS - 1, 1)

// The work-item's share of the next layer that is to be copied.
typedef struct {
  __global const uint4 *rows, *columns, *scales;
  uint lines;  // that are packed
  int layers;  // that are left
} PackedLoader;

INLINE PackedLoader open_packed_loader(MULTIPLY_PARAMETERS, WorkUnit unit) {
  const uint item = get_local_id(0);
  const uint row = packed_row(rows, unit.tile);
  const uint column = packed_column(s, rows, columns, unit.tile);
  PackedLoader loader;
  loader.lines = packed_lines(s, rows, columns);
  loader.layers = unit.k_blocks * K_BLOCK_LAYERS;
  const long before = (long)unit.first_k_block * loader.lines;
  loader.rows = parts + (before * K_BLOCK_LAYERS + row) * LINE_SIZE + item;
  loader.columns = parts + (before * K_BLOCK_LAYERS + column) * LINE_SIZE + item;
  const uint line = 4 * item + (item < ROWS / 4 ? row : column - ROWS);
  loader.scales = (__global const uint4*)(scales + before + line);
  return loader;
}

INLINE void load_layer(PackedLoader* loader, __local uint4* buffer, int layer) {
  const uint item = get_local_id(0);
  const bool wanted = loader->layers-- > 0;
  __local uint4* to = buffer + layer * LAYER_SIZE + item;
  FOR_EACH(i, ROWS * LINE_SIZE / ITEMS)
    cp_async_if(wanted, to + i * ITEMS, loader->rows + i * ITEMS);
  FOR_EACH(i, COLUMNS * LINE_SIZE / ITEMS)
    cp_async_if(wanted, to + ROWS * LINE_SIZE + i * ITEMS, loader->columns + i * ITEMS);
  loader->rows += loader->lines * LINE_SIZE;
  loader->columns += loader->lines * LINE_SIZE;
  if (layer < K_BLOCK_LAYERS - 1) return;
  cp_async_if(wanted && item < LINES / 4, buffer + K_BLOCK_LAYERS * LAYER_SIZE + item,
              loader->scales);
  loader->scales += loader->lines / 4;
  cp_async_commit();
}

INLINE void load_k_block(PackedLoader* loader, __local uint4* buffer) {
  FOR_EACH(layer, K_BLOCK_LAYERS) load_layer(loader, buffer, layer);
}

__kernel GROUP_OF(ITEMS) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 buffers[BUFFERS][BUFFER_SIZE];
  __local float4 bound_pairs[COLUMNS / 2];
  __local Bound* column_bounds = (__local Bound*)bound_pairs;
  const uint item = get_local_id(0);
  const uint top = item / 64 * 32;
  const uint left = item / 32 % 2 * (COLUMNS / 2);
#define READ_ROWS(buffer, part) \
  FOR_EACH(i, BLOCKS) read_rows(buffer + (top + i * BLOCK_LINES) * LINE_SIZE, part, row_parts + i)
#define READ_COLUMNS(buffer, q) \
  read_columns(buffer + (ROWS + left + (q)*BLOCK_LINES) * LINE_SIZE, column_parts + (q) % 2)
  FOR_EACH_UNIT(unit_id, s, takes_tensor_cores(status, parity, first_panel)) {
    const WorkUnit unit = work_unit(s, unit_id);
    PackedLoader loader = open_packed_loader(MULTIPLY_ARGUMENTS, unit);
    FOR_EACH(k_block, AHEAD) load_k_block(&loader, buffers[k_block]);
    Sums sums[BLOCKS];
    FOR_EACH(i, BLOCKS) clear_sums(sums + i);
    Bound column_bound = 0.0f;
    RowParts row_parts[BLOCKS];
    ColumnParts column_parts[2];
    CP_ASYNC_WAIT(AHEAD - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    READ_COLUMNS(buffers[0], 0);
    READ_ROWS(buffers[0], LOW);
    READ_ROWS(buffers[0], HIGH);
    float2 row_scales[BLOCKS];
    float4 column_scales;
#define MULTIPLY_COLUMNS(q, AFTER_LOW, AFTER_HIGH)                                         \
  {                                                                                        \
    float d[8 * BLOCKS];                                                                   \
    multiply_low_rows(row_parts, column_parts + (q) % 2, d);                               \
    AFTER_LOW;                                                                             \
    multiply_high_rows(row_parts, column_parts + (q) % 2, d);                              \
    AFTER_HIGH;                                                                            \
    FOR_EACH(i, BLOCKS) add_vectors(sums + i, q, d + 8 * i, row_scales[i], column_scales); \
  }
    // The loop ends in the middle, or the assembler would put the barrier after the last products.
#pragma unroll 1
    for (uint k_block = 0, now = 0;;) {
      __local const uint4* buffer = buffers[now];
      __local uint4* free_buffer = buffers[now == 0 ? BUFFERS - 1 : now - 1];
      __local const float* k_block_scales = SCALES_IN(buffer);
      FOR_EACH(i, BLOCKS) {
        row_scales[i] =
            ((__local const float2*)(k_block_scales + top + i * BLOCK_LINES))[own_lane() / 4];
        bound_rows(sums + i, row_scales[i]);
      }
      column_bound = with_scale(column_bound, k_block_scales[ROWS + min(item, COLUMNS - 1u)]);
      FOR_EACH(q, ROW_VECTORS) {
        column_scales =
            ((__local const float4*)(k_block_scales + ROWS + left))[4 * q + own_lane() % 4];
        if (q == ROW_VECTORS - 1) break;
        READ_COLUMNS(buffer, q + 1);
        FOR_EACH(layer, K_BLOCK_LAYERS) {
          if (BUFFERS > 1 && q == SMALLER(layer, ROW_VECTORS - 2))
            load_layer(&loader, free_buffer, layer);
        }
        MULTIPLY_COLUMNS(q, , )
      }
      if (++k_block == unit.k_blocks) break;
      if (BUFFERS == 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        load_k_block(&loader, free_buffer);
      }
      now = now == BUFFERS - 1 ? 0 : now + 1;
      CP_ASYNC_WAIT(AHEAD - 1);
      barrier(CLK_LOCAL_MEM_FENCE);
      READ_COLUMNS(buffers[now], 0);
      MULTIPLY_COLUMNS(ROW_VECTORS - 1, READ_ROWS(buffers[now], LOW), READ_ROWS(buffers[now], HIGH))
    }
    MULTIPLY_COLUMNS(ROW_VECTORS - 1, , )
    if (item < COLUMNS) column_bounds[item] = column_bound;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(i, BLOCKS)
      store_sums(MULTIPLY_ARGUMENTS, unit, top + i * BLOCK_LINES, left, sums + i, column_bounds);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
