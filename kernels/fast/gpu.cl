// C = alpha * A * B + beta * C for GPUs, in one launch and with no workspace.
//
// A work-group owns a TILE_M x TILE_N tile of C and walks along K in steps of TILE_K. Data moves
// through three levels, and each level has two buffers so that loads overlap arithmetic:
//
//   global memory -> registers ("staged") -> local memory ("slices") -> registers ("fragments")
//
// A and B are handled alike: each is an operand of `extent` lines (rows of A, columns of B) that
// are K long. Everything moves in quads, four floats that are neighbours in memory.
//
// Tuning parameters (gpu.toml has their constraints):
//   TILE_M, TILE_N   outputs of a work-group; larger tiles read less global memory per product
//   TILE_K           depth of a slice; deeper slices need fewer barriers and more local memory
//   ITEM_M, ITEM_N   outputs of a work-item, held in registers
//   BAND             tile rows that are walked together, so that neighbours share the L2 cache
//   LEAD             steps before the barrier at which the next slice is written
// Set by the host from the problem:
//   A_ALONG_K, B_ALONG_K   1 where the operand's neighbours in memory run along K
//   A_ALIGNED, B_ALIGNED   1 where every quad is whole and lies on a 16-byte boundary

#define ITEMS ((TILE_M / ITEM_M) * (TILE_N / ITEM_N))
#define QUADS_A (TILE_M * TILE_K / 4 / ITEMS)
#define QUADS_B (TILE_N * TILE_K / 4 / ITEMS)
// Quads along K are transposed on their way into a slice; a spare quad spreads them over the banks.
#define PITCH_A (TILE_M / 4 + A_ALONG_K)
#define PITCH_B (TILE_N / 4 + B_ALONG_K)
#define FOR_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)
#define INLINE static inline __attribute__((always_inline))

// Where in a slice the work-item's q-th quad starts: .x is the line and .y the depth.
INLINE int2 quad_place(int q, int tile, bool along_k) {
  const int item = get_local_id(0);
  const int across = (along_k ? TILE_K : tile) / 4;
  const int near = item % across * 4;
  const int far = item / across + q * (ITEMS / across);
  return along_k ? (int2)(far, near) : (int2)(near, far);
}

// The first `count` floats at `from`, then zeros.
INLINE float4 load_some(__global const float* from, int count) {
  return (float4)(count > 0 ? from[0] : 0.0f, count > 1 ? from[1] : 0.0f,
                  count > 2 ? from[2] : 0.0f, count > 3 ? from[3] : 0.0f);
}

// A work-item's cursor into one operand.
typedef struct {
  __global const float* at;
  int count;  // floats of the quad that lie inside the matrix
} Cursor;

// Lines past the edge read the first line of the tile instead. They only feed outputs that are
// never stored, and the main loop then needs no bounds check.
INLINE Cursor open_cursor(__global const float* matrix, long stride, int first, int extent,
                          int2 place, bool along_k) {
  const int line = first + (place.x < extent - first ? place.x : 0);
  Cursor cursor;
  cursor.at = matrix + (along_k ? line * stride + place.y : place.y * stride + line);
  cursor.count = along_k ? 4 : extent - line;
  return cursor;
}

// The quad at depth `k`, of a slice that has only `depth` of its TILE_K steps.
INLINE float4 load_tail(Cursor cursor, long stride, int k, int depth, int2 place, bool along_k) {
  return along_k ? load_some(cursor.at + k, depth - place.y)
                 : load_some(cursor.at + k * stride, place.y < depth ? cursor.count : 0);
}

INLINE float4 load_next(Cursor* cursor, long stride, bool along_k, bool aligned) {
  __global const float* from = cursor->at;
  cursor->at += along_k ? TILE_K : TILE_K * stride;
  return aligned ? *(__global const float4*)from : load_some(from, cursor->count);
}

INLINE void store_quad(__local float4* slice, int pitch, int2 place, float4 quad, bool along_k) {
  if (along_k) {
    __local float* to = (__local float*)(slice + place.y * pitch) + place.x;
    to[0] = quad.x;
    to[4 * pitch] = quad.y;
    to[8 * pitch] = quad.z;
    to[12 * pitch] = quad.w;
  } else {
    slice[place.y * pitch + place.x / 4] = quad;
  }
}

// Writes the first `count` floats of a quad of C. With beta = 0, C is not read.
INLINE void update_c(__global float* to, float4 value, float beta, int count, bool aligned) {
  if (aligned && count >= 4) {
    if (beta != 0.0f) value += beta * *(__global const float4*)to;
    *(__global float4*)to = value;
    return;
  }
  if (beta != 0.0f) value += beta * load_some(to, count);
  if (count > 0) to[0] = value.x;
  if (count > 1) to[1] = value.y;
  if (count > 2) to[2] = value.z;
  if (count > 3) to[3] = value.w;
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    __global const float* restrict A, long a_offset, long a_stride, long a_batch_stride,
    __global const float* restrict B, long b_offset, long b_stride, long b_batch_stride,
    __global float* restrict C, long c_offset, long c_stride, long c_batch_stride, int c_aligned,
    int M, int N, int K, float alpha, float beta) {
  __local float4 a_slices[2][TILE_K * PITCH_A];
  __local float4 b_slices[2][TILE_K * PITCH_B];

  const long matrix = get_global_id(1);
  A += a_offset + matrix * a_batch_stride;
  B += b_offset + matrix * b_batch_stride;
  C += c_offset + matrix * c_batch_stride;

  // Tiles are numbered down each column of a band, then across the band, then band by band.
  const int tile = get_group_id(0);
  const int tiles_down = (M - 1) / TILE_M + 1;
  const int band_tiles = BAND * ((N - 1) / TILE_N + 1);
  const int band_top = tile / band_tiles * BAND;
  const int band_height = min(BAND, tiles_down - band_top);
  const int top = (band_top + tile % band_tiles % band_height) * TILE_M;
  const int left = tile % band_tiles / band_height * TILE_N;

  // Each 32 work-items form a 4 x 8 patch of quads, in a zigzag that lets neighbours share reads.
  const int patch = get_local_id(0) / 32;
  const int lane = get_local_id(0) % 32;
  const int patches_across = TILE_N / (8 * ITEM_N);
  const int y = patch / patches_across * ITEM_M + lane / 16 * 2 + lane % 2;
  const int x = patch % patches_across * 2 * ITEM_N + lane % 16 / 2;

  // The last slice may be short, so it goes first: the main loop then sees only whole ones.
  const int whole_slices = (K - 1) / TILE_K;
  const int tail = whole_slices * TILE_K;
  Cursor a_cursors[QUADS_A], b_cursors[QUADS_B];
  float4 a_staged[QUADS_A], b_staged[QUADS_B];
  FOR_EACH(q, QUADS_A) {
    const int2 place = quad_place(q, TILE_M, A_ALONG_K);
    a_cursors[q] = open_cursor(A, a_stride, top, M, place, A_ALONG_K);
    a_staged[q] = load_tail(a_cursors[q], a_stride, tail, K - tail, place, A_ALONG_K);
  }
  FOR_EACH(q, QUADS_B) {
    const int2 place = quad_place(q, TILE_N, B_ALONG_K);
    b_cursors[q] = open_cursor(B, b_stride, left, N, place, B_ALONG_K);
    b_staged[q] = load_tail(b_cursors[q], b_stride, tail, K - tail, place, B_ALONG_K);
  }

#define PUBLISH_STAGED(slice)                                                           \
  FOR_EACH(q, QUADS_A) {                                                                \
    store_quad(a_slices[slice], PITCH_A, quad_place(q, TILE_M, A_ALONG_K), a_staged[q], \
               A_ALONG_K);                                                              \
  }                                                                                     \
  FOR_EACH(q, QUADS_B) {                                                                \
    store_quad(b_slices[slice], PITCH_B, quad_place(q, TILE_N, B_ALONG_K), b_staged[q], \
               B_ALONG_K);                                                              \
  }

#define READ_FRAGMENTS(to, slice, k)                                             \
  FOR_EACH(i, ITEM_M / 4) a[to][i] = a_slices[slice][PITCH_A * (k) + y + 4 * i]; \
  FOR_EACH(j, ITEM_N / 4) b[to][j] = b_slices[slice][PITCH_B * (k) + x + 8 * j];

  float4 a[2][ITEM_M / 4], b[2][ITEM_N / 4];
  float4 sums[ITEM_M][ITEM_N / 4];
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
      FOR_EACH(q, QUADS_A) {
        a_staged[q] = load_next(&a_cursors[q], a_stride, A_ALONG_K, A_ALIGNED);
      }
      FOR_EACH(q, QUADS_B) {
        b_staged[q] = load_next(&b_cursors[q], b_stride, B_ALONG_K, B_ALIGNED);
      }
    }
    FOR_EACH(k, TILE_K) {
      if (k == TILE_K - 1 - LEAD) {
        PUBLISH_STAGED(slice ^ 1)
      }
      if (k == TILE_K - 1) {
        slice ^= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
      }
      READ_FRAGMENTS((k + 1) % 2, slice, (k + 1) % TILE_K)
      FOR_EACH(i, ITEM_M / 4) {
        FOR_EACH(j, ITEM_N / 4) {
          const float4 column = a[k % 2][i], row = b[k % 2][j];
          sums[4 * i][j] += column.x * row;
          sums[4 * i + 1][j] += column.y * row;
          sums[4 * i + 2][j] += column.z * row;
          sums[4 * i + 3][j] += column.w * row;
        }
      }
    }
  }

  FOR_EACH(i, ITEM_M) {
    const int row = (y + i / 4 * 4) * 4 + i % 4;
    if (row >= M - top) continue;
    FOR_EACH(j, ITEM_N / 4) {
      const int column = (x + 8 * j) * 4;
      update_c(C + (top + row) * c_stride + left + column, alpha * sums[i][j], beta,
               N - left - column, c_aligned);
    }
  }
}
