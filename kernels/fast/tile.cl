// The main loop and the epilogue of a block tile in FP32. gpu.cl has a drawing and the parameters.
#include "common/output.cl"

#define TEAM_ITEMS ((TILE_M / ITEM_M) * (TILE_N / ITEM_N))
#define ITEMS (TEAM_ITEMS * TEAMS)
#define TEAM_DEPTH (TILE_K / TEAMS)
#define LOADS_A (TILE_M * TILE_K / WIDTH_A / ITEMS)
#define LOADS_B (TILE_N * TILE_K / WIDTH_B / ITEMS)
// The 32 lanes of a warp form a grid of LANES_M x LANES_N in their warp tile.
#define LANES_N SMALLER(8, TILE_N / ITEM_N)
#define LANES_M (32 / LANES_N)

// The width of a load is in floats. Where a vector cannot be loaded at once, neighbouring
// work-items take neighbouring floats, which touches a quarter as many cache lines. Along K that
// would make bank conflicts.
#define LOAD_WIDTH(along_k, aligned) ((aligned) || (along_k) ? 4 : 1)
#define WIDTH_A LOAD_WIDTH(A_ALONG_K, A_ALIGNED)
#define WIDTH_B LOAD_WIDTH(B_ALONG_K, B_ALIGNED)

// This is the vector at which depth k starts in a stage. Floats along K are transposed on their way
// in, and padding after every four depths spreads them over the banks.
#define DEPTH_AT(k, tile, along_k) ((k) * ((tile) / 4) + (k) / 4 * (along_k)*LARGER(1, 32 / TILE_K))
#define A_DEPTH_AT(k) DEPTH_AT(k, TILE_M, A_ALONG_K)
#define B_DEPTH_AT(k) DEPTH_AT(k, TILE_N, B_ALONG_K)
#define STAGE_A A_DEPTH_AT(TILE_K)
#define STAGE_B B_DEPTH_AT(TILE_K)
#define MEMORY_VECTORS \
  LARGER(2 * (STAGE_A + STAGE_B), TEAMS > 1 ? ITEMS * ITEM_N : SCALAR_STORES * ITEMS * ITEM_N / 4)

// Returns where in a k-block the work-item's r-th load starts: .x is the line and .y the depth.
INLINE int2 load_place(int r, int tile, bool along_k, int width) {
  const uint across = (along_k ? TILE_K : tile) / width;
  const uint item = get_local_id(0) + r * (ITEMS % across);
  const int near = item % across * width;
  const int far = item / across + r * (ITEMS / across);
  return along_k ? (int2)(far, near) : (int2)(near, far);
}

// The part of A or B that a work unit multiplies.
typedef struct {
  __global const float* corner;
  long stride, batch_stride;
  int extent;    // lines from the corner to the edge
  int lines;     // of each merged product, with the padding
  int products;  // that are merged
} Operand;

INLINE Operand open_operand(__global const float* matrix, Strides strides, WorkUnit unit, int first,
                            int extent, int lines, bool along_k) {
  const long k = (long)unit.first_k_block * TILE_K;
  const Operand operand = {matrix + strides.offset + unit.tile.product * strides.batch +
                               (along_k ? first * strides.line + k : k * strides.line + first),
                           strides.line,
                           strides.batch,
                           extent - first,
                           lines,
                           unit.tile.products};
  return operand;
}

typedef __global const float* Cursor;

// Lines past the edge read the first line of the tile instead. They only feed outputs that are
// never stored, and the main loop then needs no bounds check.
INLINE Cursor open_cursor(Operand operand, int2 place, bool along_k) {
  int product = MERGED ? (uint)place.x / operand.lines : 0;
  int line = place.x - product * operand.lines;
  if (line >= operand.extent || (MERGED && product >= operand.products)) product = line = 0;
  const long stride = operand.stride;
  return operand.corner + product * operand.batch_stride +
         (along_k ? line * stride + place.y : place.y * stride + line);
}

// Loads from the k-block at `k`, which has only `depth` of its TILE_K steps.
INLINE float4 load_tail(Cursor cursor, long stride, int k, int depth, int2 place, bool along_k,
                        bool aligned, int width) {
  __global const float* from = cursor + (along_k ? k : k * stride);
  const int count = along_k ? min(depth - place.y, width) : place.y < depth ? width : 0;
  return aligned && depth == TILE_K ? *(__global const float4*)from : load_some(from, count);
}

INLINE float4 load_next(Cursor* cursor, long stride, bool along_k, bool aligned, int width) {
  __global const float* from = *cursor;
  *cursor += along_k ? TILE_K : TILE_K * stride;
  return aligned ? *(__global const float4*)from : load_some(from, width);
}

INLINE void write_to_stage(__local float4* stage, int r, int tile, float4 floats, bool along_k,
                           int width) {
  const int2 place = load_place(r, tile, along_k, width);
  __local float* to = (__local float*)(stage + DEPTH_AT((uint)place.y, tile, along_k)) + place.x;
  if (width == 1) {
    *to = floats.x;
  } else if (along_k) {
    to[0] = floats.x;
    to[tile] = floats.y;
    to[2 * tile] = floats.z;
    to[3 * tile] = floats.w;
  } else {
    *(__local float4*)to = floats;
  }
}

// These give the work-item's team, and its first 4 x 4 part in the block tile: .x across and .y
// down. The lanes of a warp are in zigzag order, which lets neighbours share reads.
INLINE uint own_team(void) { return TEAMS == 1 ? 0 : (uint)get_local_id(0) / TEAM_ITEMS; }
INLINE int2 thread_tile_corner(void) {
  const uint team_item = (uint)get_local_id(0) - own_team() * TEAM_ITEMS;
  const uint warp = team_item / 32;
  const uint lane = team_item % 32;
  const uint warps_across = TILE_N / (LANES_N * ITEM_N);
  return (int2)(warp % warps_across * (LANES_N * ITEM_N / 4) + lane / 2 % LANES_N,
                warp / warps_across * (LANES_M * ITEM_M / 4) + lane / (2 * LANES_N) * 2 + lane % 2);
}

INLINE void add_outer_product(const float4 a[ITEM_M / 4], const float4 b[ITEM_N / 4],
                              float4 sums[ITEM_M][ITEM_N / 4]) {
#if ORDER == 0
  FOR_EACH(i, ITEM_M / 4) {
    FOR_EACH(j, ITEM_N / 4) {
      sums[4 * i][j] += a[i].x * b[j];
      sums[4 * i + 1][j] += a[i].y * b[j];
      sums[4 * i + 2][j] += a[i].z * b[j];
      sums[4 * i + 3][j] += a[i].w * b[j];
    }
  }
#else
  FOR_EACH(j, ITEM_N) {
    FOR_EACH(step, ITEM_M) {
      const int i = ORDER == 2 && j % 2 == 1 ? ITEM_M - 1 - step : step;
      ((float*)sums[i])[j] += ((const float*)a)[i] * ((const float*)b)[j];
    }
  }
#endif
}

INLINE void multiply_unit(Operand A, Operand B, int depth, __local float4* memory,
                          float4 sums[ITEM_M][ITEM_N / 4]) {
  __local float4* a_stages = memory;
  __local float4* b_stages = memory + 2 * STAGE_A;
  const uint team_k = own_team() * TEAM_DEPTH;
  __local const float4* own_a = a_stages + A_DEPTH_AT(team_k) + thread_tile_corner().y;
  __local const float4* own_b = b_stages + B_DEPTH_AT(team_k) + thread_tile_corner().x;

  // The prologue loads the last k-block, which may be short, so the main loop sees only whole ones.
  const int whole_k_blocks = (depth - 1) / TILE_K;
  const int tail = whole_k_blocks * TILE_K;
  Cursor a_cursors[LOADS_A], b_cursors[LOADS_B];
  float4 a_loaded[LOADS_A], b_loaded[LOADS_B];
  FOR_EACH(r, LOADS_A) {
    const int2 place = load_place(r, TILE_M, A_ALONG_K, WIDTH_A);
    a_cursors[r] = open_cursor(A, place, A_ALONG_K);
    a_loaded[r] =
        load_tail(a_cursors[r], A.stride, tail, depth - tail, place, A_ALONG_K, A_ALIGNED, WIDTH_A);
  }
  FOR_EACH(r, LOADS_B) {
    const int2 place = load_place(r, TILE_N, B_ALONG_K, WIDTH_B);
    b_cursors[r] = open_cursor(B, place, B_ALONG_K);
    b_loaded[r] =
        load_tail(b_cursors[r], B.stride, tail, depth - tail, place, B_ALONG_K, B_ALIGNED, WIDTH_B);
  }

#define WRITE_STAGE(stage)                                                                  \
  FOR_EACH(r, LOADS_A)                                                                      \
    write_to_stage(a_stages + (stage)*STAGE_A, r, TILE_M, a_loaded[r], A_ALONG_K, WIDTH_A); \
  FOR_EACH(r, LOADS_B)                                                                      \
    write_to_stage(b_stages + (stage)*STAGE_B, r, TILE_N, b_loaded[r], B_ALONG_K, WIDTH_B);

#define READ_FRAGMENTS(to, stage, k)                                                       \
  FOR_EACH(i, ITEM_M / 4) a[to][i] = own_a[(stage)*STAGE_A + A_DEPTH_AT(k) + LANES_M * i]; \
  FOR_EACH(j, ITEM_N / 4) b[to][j] = own_b[(stage)*STAGE_B + B_DEPTH_AT(k) + LANES_N * j];

  float4 a[2][ITEM_M / 4], b[2][ITEM_N / 4];
  FOR_EACH(i, ITEM_M) {
    FOR_EACH(j, ITEM_N / 4) sums[i][j] = 0.0f;
  }

  int stage = 0;
  WRITE_STAGE(stage)
  barrier(CLK_LOCAL_MEM_FENCE);
  READ_FRAGMENTS(0, stage, 0)
  // Unrolling twice makes `stage` a constant, and so every address in local memory.
#pragma unroll 2
  for (int left_to_load = whole_k_blocks; left_to_load >= 0; left_to_load--) {
    if (left_to_load > 0) {
      FOR_EACH(r, LOADS_A)
        a_loaded[r] = load_next(&a_cursors[r], A.stride, A_ALONG_K, A_ALIGNED, WIDTH_A);
      FOR_EACH(r, LOADS_B)
        b_loaded[r] = load_next(&b_cursors[r], B.stride, B_ALONG_K, B_ALIGNED, WIDTH_B);
    }
    FOR_EACH(k, TEAM_DEPTH) {
      if (k == TEAM_DEPTH - 1 - LEAD) {
        WRITE_STAGE(stage ^ 1)
      }
      if (k == TEAM_DEPTH - 1) {
        stage ^= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      READ_FRAGMENTS((k + 1) % 2, stage, (k + 1) % TEAM_DEPTH)
      add_outer_product(a[k % 2], b[k % 2], sums);
    }
  }
}

// These give the block tile's row and column for the work-item's sums[i][j].
INLINE int row_from(int first_vector, int i) {
  return (first_vector + i / 4 * LANES_M) * 4 + i % 4;
}
INLINE int row_of(int i) { return row_from(thread_tile_corner().y, i); }
INLINE int column_of(int j) { return (thread_tile_corner().x + j * LANES_N) * 4; }

// split/repair.cl stores only some of a tile's elements, and has a Filter of its own.
#ifndef HAS_FILTER
typedef int Filter;
INLINE int4 passed_by(Filter filter, Output output, int row, int column) { return -1; }
#endif

#if SCALAR_STORES

// This epilogue is for unaligned rows of C. Storing each vector float by float would write every
// sector four times. So the sums go through local memory, a row of each thread tile at a time, and
// neighbouring work-items store neighbours.
INLINE void store_tile(Schedule s, Output output, Filter filter, float4 sums[ITEM_M][ITEM_N / 4],
                       __local float4* memory) {
  const uint team_floats = TEAM_ITEMS * ITEM_N;
  const uint down = thread_tile_corner().y;
  const uint own_row = down / (LANES_M * ITEM_M / 4) * LANES_M + down % LANES_M;
  FOR_EACH(i, ITEM_M) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(j, ITEM_N / 4)
      memory[(own_team() * team_floats + own_row * TILE_N + column_of(j)) / 4] = sums[i][j];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (uint round = 0; round < (ITEM_N + TEAMS - 1) / TEAMS; round++) {
      const uint place = round * ITEMS + get_local_id(0);
      if (ITEM_N % TEAMS != 0 && place >= team_floats) break;
      float sum = ((__local const float*)memory)[place];
      FOR_EACH(team, TEAMS - 1)
        sum += ((__local const float*)memory)[place + (team + 1) * team_floats];
      const uint row = place / TILE_N;
      const uint first_vector = row / LANES_M * (LANES_M * ITEM_M / 4) + row % LANES_M;
      output_float(output, output_row(s, output, row_from(first_vector, i), MERGED), place % TILE_N,
                   sum);
    }
  }
}

#elif TEAMS == 1

// The usual epilogue stores each thread tile straight from its registers.
INLINE void store_tile(Schedule s, Output output, Filter filter, float4 sums[ITEM_M][ITEM_N / 4],
                       __local float4* memory) {
  FOR_EACH(i, ITEM_M) {
    const OutputRow row = output_row(s, output, row_of(i), MERGED);
    FOR_EACH(j, ITEM_N / 4) {
      output_masked_vector(output, row, column_of(j), sums[i][j],
                           passed_by(filter, output, row_of(i), column_of(j)));
    }
  }
}

#else

// The teams meet in local memory, four rows at a time, and each then adds up some of the vectors.
INLINE void store_tile(Schedule s, Output output, Filter filter, float4 sums[ITEM_M][ITEM_N / 4],
                       __local float4* memory) {
  const uint item = get_local_id(0);
  FOR_EACH(rows, ITEM_M / 4) {
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(q, ITEM_N) memory[q * ITEMS + item] = sums[4 * rows + q % 4][q / 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH(round, (ITEM_N + TEAMS - 1) / TEAMS) {
      const int q = round * TEAMS + own_team();
      if (q >= ITEM_N) continue;
      float4 sum = 0.0f;
      FOR_EACH(team, TEAMS) sum += memory[q * ITEMS + team * TEAM_ITEMS + item % TEAM_ITEMS];
      const int row = row_of(4 * rows + q % 4), column = column_of(q / 4);
      output_masked_vector(output, output_row(s, output, row, MERGED), column, sum,
                           passed_by(filter, output, row, column));
    }
  }
}

#endif
