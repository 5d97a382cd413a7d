// C = alpha * A * B + beta * C for CPUs, after Goto's algorithm. The vector unit is used through
// OpenCL's vector types.
//
//   cpu_jobs.cl   gives each thread parts of the product
//   multiply      walks a job in blocks of B, which cpu_pack.cl packs to stay in the core's L2
//   cpu_tile.cl   the micro-kernel
//
// A is not packed if its rows run along K: the micro-kernel reads it one float at a time anyway.
//
// Tuning parameters (cpu.toml has their constraints, and the cache blocks that the host applies):
//   WIDTH     floats in a vector register
//   ROWS      rows of the tile
//   VECTORS   vectors across the tile; ROWS * VECTORS + VECTORS + 1 registers are live
// Set by the host:
//   A_ALONG_K   1 where A's neighbours in memory run along K
#include "fast/cpu_jobs.cl"
#include "fast/cpu_tile.cl"

// `CpuBlocking` of host/engine/model/cpu_plan.h.
typedef struct {
  int columns, depth;  // of a block of B, at most
  int prefetched;      // the most floats of the next block that are prefetched
} Blocking;

// A block of B, and all the job's rows of A that meet it.
typedef struct {
  __global const float* a;
  __global const float* b;
  int product, left, top;  // counted from the job's first
  int columns, depth;      // past the job's end, the depth is 0
} Block;

// The rows of A that are fetched together.
#define GROUP_ROWS (A_ALONG_K ? ROWS : STRIP_ROWS)

INLINE Prefetcher prefetcher_of_a(__global const float* a, long stride, int rows, int depth) {
  return A_ALONG_K ? prefetcher_of(a, stride, min(rows, GROUP_ROWS), depth)
                   : prefetcher_of(a, stride, depth, min(rows, GROUP_ROWS));
}

INLINE Prefetcher prefetcher_of_b(Block block, long stride, bool along_k, int most_floats) {
  const int length = along_k ? block.depth : block.columns;
  const int runs = min(along_k ? block.columns : block.depth, most_floats / max(1, length));
  return prefetcher_of(block.b, stride, block.depth == 0 ? 0 : runs, length);
}

// Each group of rows prefetches the next. The last rows prefetch the next block of B, as late as
// they can, since it pushes this one out of the cache.
static __attribute__((noinline)) void multiply_block(Block block, Block next, int rows,
                                                     long a_stride, Prefetcher next_b, TileOfC c,
                                                     __local float* packed_a,
                                                     __local const Vector* packed_b) {
  const int turns = max(1, (int)units_in(block.columns, COLUMNS) * (block.depth / STEPS));
  const int last_tiles = min(units_in(rows, ROWS), lines_of(next_b) / turns + 1L);
  const int b_rate = units_in(lines_of(next_b), last_tiles * turns);
  __global float* const corner = c.corner;
  Prefetcher next_a;
  for (long row = 0; row < rows; row += ROWS) {
    c.rows = rows - row;
    if (row % GROUP_ROWS == 0) {
      const long below = (row + GROUP_ROWS) * (A_ALONG_K ? a_stride : 1);
      next_a = c.rows > GROUP_ROWS
                   ? prefetcher_of_a(block.a + below, a_stride, c.rows - GROUP_ROWS, block.depth)
                   : prefetcher_of_a(next.a, a_stride, rows, next.depth);
      next_a.rate = next.depth == 0 && c.rows <= GROUP_ROWS
                        ? 0
                        : (lines_of(next_a) - 1) / (turns * (GROUP_ROWS / ROWS)) + 1;
#if !A_ALONG_K
      pack_strip(block.a + row, a_stride, min(c.rows, STRIP_ROWS), block.depth, packed_a);
#endif
    }
    if (c.rows <= last_tiles * ROWS && next_b.runs > 0) next_b.rate = b_rate;
#if A_ALONG_K
    __global const float* a = block.a + row * a_stride;
#else
    __local const float* a = packed_a + row % STRIP_ROWS * block.depth;
#endif
    for (int column = 0; column < block.columns; column += COLUMNS) {
      c.corner = corner + row * c.stride + column;
      c.columns = block.columns - column;
      c.next = c.columns > COLUMNS ? c.corner + COLUMNS : corner + (row + ROWS) * c.stride;
      FOR_EACH(spare, VECTORS) {
        if (panel_width(c.columns) != COLUMNS - spare * WIDTH) continue;
        multiply_tile(VECTORS - spare, a, a_stride, packed_b + column / WIDTH * block.depth,
                      block.depth, c, &next_a, &next_b);
      }
    }
  }
}

// The first of the fewest even parts of `left` that are at most `most`, a multiple of `unit`.
INLINE int next_part(int left, int most, int unit) {
  if (left <= most) return left;
  return min((long)most, units_in(units_in(left, units_in(left, most)), unit) * unit);
}

THREAD_KERNEL void multiply(__global const float* A, Strides a, __global const float* B, Strides b,
                            __global float* C, Strides c, float alpha, float beta, Jobs jobs,
                            volatile __global int* counters, __global float* partials,
                            int b_along_k, Blocking most, __local float* packed_a,
                            __local Vector* packed_b) {
  const long a_row = A_ALONG_K ? a.line : 1, a_step = A_ALONG_K ? 1 : a.line;
  const long b_column = b_along_k ? b.line : 1, b_step = b_along_k ? 1 : b.line;
  const Region whole = {C + c.offset, c.batch, c.line, 1, alpha, beta};
  for (Job job; take_job(&jobs, counters, &job); end_job(&jobs, &job, counters, whole, partials)) {
    const Region output = output_of(&jobs, &job, whole, partials);
    // The walk starts from an empty block, so that each is known while the one before it runs.
    Block next = {0};
    do {
      const Block block = next;
      if ((next.left += block.columns) == job.count[COLUMNS_OF_C]) {
        next.left = 0;
        next.top += block.depth;
      }
      if (next.top == job.count[DEPTHS]) {
        next.top = 0;
        next.product++;
      }
      next.columns = next_part(job.count[COLUMNS_OF_C] - next.left, most.columns, COLUMNS);
      next.depth = next.product == job.count[PRODUCTS]
                       ? 0
                       : next_part(job.count[DEPTHS] - next.top, most.depth, LINE);
      const long product = job.first[PRODUCTS] + next.product, k = job.first[DEPTHS] + next.top;
      next.a = A + a.offset + product * a.batch + job.first[ROWS_OF_C] * a_row + k * a_step;
      next.b = B + b.offset + product * b.batch + k * b_step +
               (job.first[COLUMNS_OF_C] + next.left) * b_column;
      if (block.depth == 0) continue;

      if (b_along_k) {
        pack_strided_columns(block.b, b.line, block.columns, block.depth, (__local float*)packed_b);
      } else {
        pack_adjacent_columns(block.b, b.line, block.columns, block.depth,
                              (__local float*)packed_b);
      }
      const TileOfC first = {
          .corner = output.corner + block.product * output.product_stride + block.left,
          .stride = output.row_stride,
          .alpha = output.alpha,
          .beta = block.top == 0 ? output.beta : 1.0f};
      multiply_block(block, next, job.count[ROWS_OF_C], a.line,
                     prefetcher_of_b(next, b.line, b_along_k, most.prefetched), first, packed_a,
                     packed_b);
    } while (next.depth > 0);
  }
}
