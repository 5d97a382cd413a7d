// A work-group multiplies one tile in FP32, and stores it. gpu.cl has the method and the
// parameters.
#include "common/output.cl"

#define MEMBERS ((TILE_M / ITEM_M) * (TILE_N / ITEM_N))
#define ITEMS (MEMBERS * TEAMS)
#define TEAM_DEPTH (TILE_K / TEAMS)
#define RUNS_A (TILE_M * TILE_K / RUN_A / ITEMS)
#define RUNS_B (TILE_N * TILE_K / RUN_B / ITEMS)
// Each 32 work-items form a patch of quads.
#define PATCH_ACROSS SMALLER(8, TILE_N / ITEM_N)
#define PATCH_DOWN (32 / PATCH_ACROSS)

// The floats that a work-item loads from one place. Where a quad cannot be loaded at once,
// neighbouring work-items take neighbouring floats, which touches a quarter as many cache lines.
// Along K that would make bank conflicts.
#define RUN_OF(along_k, aligned) ((aligned) || (along_k) ? 4 : 1)
#define RUN_A RUN_OF(A_ALONG_K, A_ALIGNED)
#define RUN_B RUN_OF(B_ALONG_K, B_ALIGNED)

// The quad at which depth k starts in a slice. Floats along K are transposed on their way in, and a
// gap after every four depths spreads them over the banks.
#define DEPTH_AT(k, tile, along_k) ((k) * ((tile) / 4) + (k) / 4 * (along_k)*LARGER(1, 32 / TILE_K))
#define A_DEPTH_AT(k) DEPTH_AT(k, TILE_M, A_ALONG_K)
#define B_DEPTH_AT(k) DEPTH_AT(k, TILE_N, B_ALONG_K)
#define SLICE_A A_DEPTH_AT(TILE_K)
#define SLICE_B B_DEPTH_AT(TILE_K)
#define MEMORY_QUADS \
  LARGER(2 * (SLICE_A + SLICE_B), TEAMS > 1 ? ITEMS * ITEM_N : BY_FLOATS * ITEMS * ITEM_N / 4)

// Where in a slice the work-item's r-th run starts: .x is the line and .y the depth.
INLINE int2 run_place(int r, int tile, bool along_k, int run) {
  const uint across = (along_k ? TILE_K : tile) / run;
  const uint item = get_local_id(0) + r * (ITEMS % across);
  const int near = item % across * run;
  const int far = item / across + r * (ITEMS / across);
  return along_k ? (int2)(far, near) : (int2)(near, far);
}

// The part of A or B that a piece multiplies.
typedef struct {
  __global const float* corner;
  long stride, batch_stride;
  int extent;    // lines from the corner to the edge
  int lines;     // of each merged product, with the padding
  int products;  // that are merged
} Operand;

INLINE Operand open_operand(__global const float* matrix, Strides strides, Piece piece, int first,
                            int extent, int lines, bool along_k) {
  const long k = (long)piece.first_step * TILE_K;
  const Operand operand = {matrix + strides.offset + piece.tile.product * strides.batch +
                               (along_k ? first * strides.line + k : k * strides.line + first),
                           strides.line,
                           strides.batch,
                           extent - first,
                           lines,
                           piece.tile.products};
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

// The run at depth `k`, of a slice that has only `depth` of its TILE_K steps.
INLINE float4 load_tail(Cursor cursor, long stride, int k, int depth, int2 place, bool along_k,
                        bool aligned, int run) {
  __global const float* from = cursor + (along_k ? k : k * stride);
  const int count = along_k ? min(depth - place.y, run) : place.y < depth ? run : 0;
  return aligned && depth == TILE_K ? *(__global const float4*)from : load_some(from, count);
}

INLINE float4 load_next(Cursor* cursor, long stride, bool along_k, bool aligned, int run) {
  __global const float* from = *cursor;
  *cursor += along_k ? TILE_K : TILE_K * stride;
  return aligned ? *(__global const float4*)from : load_some(from, run);
}

INLINE void store_run(__local float4* slice, int r, int tile, float4 floats, bool along_k,
                      int run) {
  const int2 place = run_place(r, tile, along_k, run);
  __local float* to = (__local float*)(slice + DEPTH_AT((uint)place.y, tile, along_k)) + place.x;
  if (run == 1) {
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

// The work-item's team, and its first quad in the tile: .x across and .y down. The others follow a
// patch apart. Within a patch the order is a zigzag, which lets neighbours share reads.
INLINE uint own_team(void) { return TEAMS == 1 ? 0 : (uint)get_local_id(0) / MEMBERS; }
INLINE int2 own_quad(void) {
  const uint member = (uint)get_local_id(0) - own_team() * MEMBERS;
  const uint patch = member / 32;
  const uint lane = member % 32;
  const uint patches_across = TILE_N / (PATCH_ACROSS * ITEM_N);
  return (int2)(patch % patches_across * (PATCH_ACROSS * ITEM_N / 4) + lane / 2 % PATCH_ACROSS,
                patch / patches_across * (PATCH_DOWN * ITEM_M / 4) + lane / (2 * PATCH_ACROSS) * 2 +
                    lane % 2);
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

INLINE void multiply_piece(Operand A, Operand B, int depth, __local float4* memory,
                           float4 sums[ITEM_M][ITEM_N / 4]) {
  __local float4* a_slices = memory;
  __local float4* b_slices = memory + 2 * SLICE_A;
  const uint team_k = own_team() * TEAM_DEPTH;
  __local const float4* own_a = a_slices + A_DEPTH_AT(team_k) + own_quad().y;
  __local const float4* own_b = b_slices + B_DEPTH_AT(team_k) + own_quad().x;

  // The last slice may be short, so it goes first: the main loop then sees only whole ones.
  const int whole_slices = (depth - 1) / TILE_K;
  const int tail = whole_slices * TILE_K;
  Cursor a_cursors[RUNS_A], b_cursors[RUNS_B];
  float4 a_staged[RUNS_A], b_staged[RUNS_B];
  FOR_EACH(r, RUNS_A) {
    const int2 place = run_place(r, TILE_M, A_ALONG_K, RUN_A);
    a_cursors[r] = open_cursor(A, place, A_ALONG_K);
    a_staged[r] =
        load_tail(a_cursors[r], A.stride, tail, depth - tail, place, A_ALONG_K, A_ALIGNED, RUN_A);
  }
  FOR_EACH(r, RUNS_B) {
    const int2 place = run_place(r, TILE_N, B_ALONG_K, RUN_B);
    b_cursors[r] = open_cursor(B, place, B_ALONG_K);
    b_staged[r] =
        load_tail(b_cursors[r], B.stride, tail, depth - tail, place, B_ALONG_K, B_ALIGNED, RUN_B);
  }

#define PUBLISH_STAGED(slice)                                                        \
  FOR_EACH(r, RUNS_A)                                                                \
    store_run(a_slices + (slice)*SLICE_A, r, TILE_M, a_staged[r], A_ALONG_K, RUN_A); \
  FOR_EACH(r, RUNS_B)                                                                \
    store_run(b_slices + (slice)*SLICE_B, r, TILE_N, b_staged[r], B_ALONG_K, RUN_B);

#define READ_FRAGMENTS(to, slice, k)                                                          \
  FOR_EACH(i, ITEM_M / 4) a[to][i] = own_a[(slice)*SLICE_A + A_DEPTH_AT(k) + PATCH_DOWN * i]; \
  FOR_EACH(j, ITEM_N / 4) b[to][j] = own_b[(slice)*SLICE_B + B_DEPTH_AT(k) + PATCH_ACROSS * j];

  float4 a[2][ITEM_M / 4], b[2][ITEM_N / 4];
  FOR_EACH(i, ITEM_M) {
    FOR_EACH(j, ITEM_N / 4) sums[i][j] = 0.0f;
  }

  int slice = 0;
  PUBLISH_STAGED(slice)
  barrier(CLK_LOCAL_MEM_FENCE);
  READ_FRAGMENTS(0, slice, 0)
  // Unrolling twice makes `slice` a constant, and so every address in local memory.
#pragma unroll 2
  for (int left_to_load = whole_slices; left_to_load >= 0; left_to_load--) {
    if (left_to_load > 0) {
      FOR_EACH(r, RUNS_A)
        a_staged[r] = load_next(&a_cursors[r], A.stride, A_ALONG_K, A_ALIGNED, RUN_A);
      FOR_EACH(r, RUNS_B)
        b_staged[r] = load_next(&b_cursors[r], B.stride, B_ALONG_K, B_ALIGNED, RUN_B);
    }
    FOR_EACH(k, TEAM_DEPTH) {
      if (k == TEAM_DEPTH - 1 - LEAD) {
        PUBLISH_STAGED(slice ^ 1)
      }
      if (k == TEAM_DEPTH - 1) {
        slice ^= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      READ_FRAGMENTS((k + 1) % 2, slice, (k + 1) % TEAM_DEPTH)
      add_outer_product(a[k % 2], b[k % 2], sums);
    }
  }
}

// The tile's row and column for the work-item's sums[i][j].
INLINE int row_from(int first_quad, int i) { return (first_quad + i / 4 * PATCH_DOWN) * 4 + i % 4; }
INLINE int row_of(int i) { return row_from(own_quad().y, i); }
INLINE int column_of(int j) { return (own_quad().x + j * PATCH_ACROSS) * 4; }

// split/repair.cl stores only some of a tile's elements, and has a Filter of its own.
#ifndef HAS_FILTER
typedef int Filter;
INLINE int4 passed_by(Filter filter, Output output, int row, int column) { return -1; }
#endif

#if BY_FLOATS

// Storing each quad float by float would write every sector of C four times. So the sums go through
// local memory, a row of each work-item at a time, and neighbouring work-items store neighbours.
INLINE void store_tile(Schedule s, Output output, Filter filter, float4 sums[ITEM_M][ITEM_N / 4],
                       __local float4* memory) {
  const uint team_floats = MEMBERS * ITEM_N;
  const uint down = own_quad().y;
  const uint own_row = down / (PATCH_DOWN * ITEM_M / 4) * PATCH_DOWN + down % PATCH_DOWN;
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
      const uint first_quad = row / PATCH_DOWN * (PATCH_DOWN * ITEM_M / 4) + row % PATCH_DOWN;
      output_float(output, output_row(s, output, row_from(first_quad, i), MERGED), place % TILE_N,
                   sum);
    }
  }
}

#elif TEAMS == 1

INLINE void store_tile(Schedule s, Output output, Filter filter, float4 sums[ITEM_M][ITEM_N / 4],
                       __local float4* memory) {
  FOR_EACH(i, ITEM_M) {
    const OutputRow row = output_row(s, output, row_of(i), MERGED);
    FOR_EACH(j, ITEM_N / 4) {
      output_part_of_quad(output, row, column_of(j), sums[i][j],
                          passed_by(filter, output, row_of(i), column_of(j)));
    }
  }
}

#else

// The teams meet in local memory, four rows at a time, and each then adds up some of the quads.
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
      FOR_EACH(team, TEAMS) sum += memory[q * ITEMS + team * MEMBERS + item % MEMBERS];
      const int row = row_of(4 * rows + q % 4), column = column_of(q / 4);
      output_part_of_quad(output, output_row(s, output, row, MERGED), column, sum,
                          passed_by(filter, output, row, column));
    }
  }
}

#endif
