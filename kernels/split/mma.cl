// The multiply of two packed operands with mma.sync. Each warp has 32 rows and half of the columns.
#define QUADS (COLUMNS / 32)
#define BLOCKS 2
#define LINES (ROWS + COLUMNS)
#define LAYER_SIZE (LINES * LINE_SIZE)
#include "split/mma_step.cl"
#include "split/store.cl"

#define ITEMS (128 * WARPGROUPS)
// A buffer holds a step: two layers of the tile's rows and columns, and then their scales.
#define BUFFERS (STAGES / STEP_LAYERS)
#define BUFFER_SIZE (STEP_LAYERS * LAYER_SIZE + LINES / 4)

#if EMULATED

INLINE void start_copy(__local uint4* to, __global const uint4* from) { *to = *from; }
INLINE void close_copies(void) {}
INLINE void wait_for_oldest_copies(void) {}

#else

INLINE void start_copy(__local uint4* to, __global const uint4* from) {
  __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((uint)(size_t)to), "l"(from)
                   : "memory");
}
INLINE void close_copies(void) { __asm__ volatile("cp.async.commit_group;" ::: "memory"); }
INLINE void wait_for_oldest_copies(void) {
  __asm__ volatile("cp.async.wait_group %0;" ::"n"(LARGER(BUFFERS - 2, 0)) : "memory");
}

#endif

// `row` and `column` are the tile's first, among the packed `lines`.
INLINE void copy_step(__local uint4* buffer, __global const uint4* parts,
                      __global const float* scales, uint lines, uint row, uint column, int step) {
  const uint item = get_local_id(0);
  FOR_EACH(layer, STEP_LAYERS) {
    __global const uint4* from =
        parts + (long)(step * STEP_LAYERS + layer) * lines * LINE_SIZE + item;
    __local uint4* to = buffer + layer * LAYER_SIZE + item;
    FOR_EACH(i, ROWS * LINE_SIZE / ITEMS)
      start_copy(to + i * ITEMS, from + row * LINE_SIZE + i * ITEMS);
    FOR_EACH(i, COLUMNS * LINE_SIZE / ITEMS)
      start_copy(to + ROWS * LINE_SIZE + i * ITEMS, from + column * LINE_SIZE + i * ITEMS);
  }
  if (item >= LINES / 4) return;
  const uint line = 4 * item + (item < ROWS / 4 ? row : column - ROWS);
  start_copy(buffer + STEP_LAYERS * LAYER_SIZE + item,
             (__global const uint4*)(scales + (long)step * lines + line));
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(MULTIPLY_PARAMETERS) {
  __local uint4 buffers[BUFFERS][BUFFER_SIZE];
  __local float4 bound_pairs[COLUMNS / 2];
  __local Bound* column_bounds = (__local Bound*)bound_pairs;
  const uint item = get_local_id(0);
  const uint top = item / 64 * 32;
  const uint left = item / 32 % 2 * (COLUMNS / 2);
  FOR_EACH_TURN(turn, s, takes_tensor_cores(verdict, bank, first_panel)) {
    const Piece piece = piece_of(s, turn);
#define COPY(step)                                                                            \
  if ((step) < piece.steps) {                                                                 \
    copy_step(buffers[(uint)(step) % BUFFERS], parts, scales, packed_lines(s, rows, columns), \
              packed_row(rows, piece.tile), packed_column(s, rows, columns, piece.tile),      \
              piece.first_step + (step));                                                     \
  }                                                                                           \
  close_copies();
    Sums sums[BLOCKS];
    FOR_EACH(i, BLOCKS) clear_sums(sums + i);
    Bound column_bound = 0.0f;
    // Copies run BUFFERS - 1 steps ahead, into the buffer that everyone has just left.
    FOR_EACH(step, BUFFERS - 1) {
      COPY(step)
    }
#pragma unroll 1
    for (int step = 0; step < piece.steps; step++) {
#if BUFFERS == 1
      barrier(CLK_LOCAL_MEM_FENCE);
      COPY(step)
#endif
      wait_for_oldest_copies();
      barrier(CLK_LOCAL_MEM_FENCE);
      __local const uint4* buffer = buffers[(uint)step % BUFFERS];
      __local const float* step_scales = (__local const float*)(buffer + STEP_LAYERS * LAYER_SIZE);
      RowParts row_parts[BLOCKS];
      float2 row_scales[BLOCKS];
#if BUFFERS > 1 && COPY_FIRST
      COPY(step + BUFFERS - 1)
#endif
      FOR_EACH(i, BLOCKS) {
        const uint first = top + i * BLOCK_LINES;
        read_rows(buffer + first * LINE_SIZE, row_parts + i);
        row_scales[i] = ((__local const float2*)(step_scales + first))[own_lane() / 4];
      }
#if BUFFERS > 1 && !COPY_FIRST
      COPY(step + BUFFERS - 1)
#endif
      add_step_by_mma(sums, row_parts, row_scales, buffer + (ROWS + left) * LINE_SIZE,
                      step_scales + ROWS + left);
      column_bound = with_step(column_bound, step_scales[ROWS + min(item, COLUMNS - 1u)]);
    }
    if (item < COLUMNS) column_bounds[item] = column_bound;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(i, BLOCKS)
      store_sums(MULTIPLY_ARGUMENTS, piece, top + i * BLOCK_LINES, left, sums + i, column_bounds);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
