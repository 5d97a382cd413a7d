// C = alpha * A * B + beta * C for GPUs, where C has one or two rows or columns.
//
// One operand is then wide, and reading it once is all the cost, so it goes straight from global
// memory to registers. A work-item takes 4 lines by 4 depths of each k-block, and the thin operand
// comes from the cache. At the end, the work-items that share lines add up their sums.
//
// Tuning parameters (thin.toml has their constraints, and those that the host applies):
//   ITEMS    work-items in a group
//   LINES    lines of the wide operand that a group takes
//   UNROLL   k-blocks whose loads are in flight together
// Set by the host from the problem:
//   THIN                         lines of the thin operand
//   A_IS_WIDE                    1 where B is the thin one
//   WIDE_ALONG_K, WIDE_ALIGNED   as in gpu.cl
#include "common/output.cl"

#define LINE_LANES (LINES / 4)
#define DEPTH_LANES (ITEMS / LINE_LANES)
#define K_BLOCK_DEPTH (4 * DEPTH_LANES)
// From a work-item to the next one with the same lines. Neighbours follow the operand's memory.
#define DEPTH_LANE_STRIDE (WIDE_ALONG_K ? 1 : LINE_LANES)

typedef struct {
  __global const float* corner;
  long line_stride;
  long depth_stride;
  int lines;  // from the corner to the edge
} Operand;

INLINE Operand open_operand(__global const float* matrix, Strides strides, int product, int first,
                            int extent, bool along_k) {
  Operand operand;
  operand.line_stride = along_k ? strides.line : 1;
  operand.depth_stride = along_k ? 1 : strides.line;
  operand.corner = matrix + strides.offset + product * strides.batch + first * operand.line_stride;
  operand.lines = extent - first;
  return operand;
}

// The wide operand's lines at depths k to k + 3, of which `count` exist: block[d] is depth k + d.
// Lines past the edge repeat the last one, or are zero.
INLINE void load_block(Operand wide, long k, int count, float4 block[4]) {
  float4 vectors[4];
  FOR_EACH(i, 4) {
    __global const float* from = WIDE_ALONG_K
                                     ? wide.corner + min(i, wide.lines - 1) * wide.line_stride + k
                                     : wide.corner + (k + i) * wide.depth_stride;
    const int floats = WIDE_ALONG_K ? count : i < count ? wide.lines : 0;
    vectors[i] =
        WIDE_ALIGNED && count >= 4 ? *(__global const float4*)from : load_some(from, floats);
  }
#define ACROSS(part) (float4)(vectors[0].part, vectors[1].part, vectors[2].part, vectors[3].part)
  block[0] = WIDE_ALONG_K ? ACROSS(x) : vectors[0];
  block[1] = WIDE_ALONG_K ? ACROSS(y) : vectors[1];
  block[2] = WIDE_ALONG_K ? ACROSS(z) : vectors[2];
  block[3] = WIDE_ALONG_K ? ACROSS(w) : vectors[3];
}

INLINE void add_block(float4 block[4], Operand thin, long k, int count, float4 sums[THIN]) {
  FOR_EACH(t, THIN) {
    __global const float* line = thin.corner + t * thin.line_stride;
    FOR_EACH(d, 4) sums[t] += block[d] * (d < count ? line[(k + d) * thin.depth_stride] : 0.0f);
  }
}

__kernel GROUP_OF(ITEMS) void multiply(__global const float* restrict A, Strides a,
                                       __global const float* restrict B, Strides b,
                                       __global float* C, Update update, __global float* partials,
                                       Schedule s, int thin_along_k) {
  __local float4 lane_sums[THIN][ITEMS];
  const uint item = get_local_id(0);
  const uint depth_lane = item / DEPTH_LANE_STRIDE % DEPTH_LANES;
  const int line = 4 * (WIDE_ALONG_K ? item / DEPTH_LANES : item % LINE_LANES);
  const WorkUnit unit = work_unit(s, 2 * get_group_id(0));
  const Tile tile = unit.tile;
#if A_IS_WIDE
  const Operand wide = open_operand(A, a, tile.product, tile.top + line, s.m, WIDE_ALONG_K);
  const Operand thin = open_operand(B, b, tile.product, 0, s.n, thin_along_k);
#else
  const Operand wide = open_operand(B, b, tile.product, tile.left + line, s.n, WIDE_ALONG_K);
  const Operand thin = open_operand(A, a, tile.product, 0, s.m, thin_along_k);
#endif

  float4 sums[THIN], blocks[UNROLL][4];
  FOR_EACH(t, THIN) sums[t] = 0.0f;
  const long end = wide.lines > 0
                       ? min((long)s.k, (long)(unit.first_k_block + unit.k_blocks) * K_BLOCK_DEPTH)
                       : 0;
  long k = (long)unit.first_k_block * K_BLOCK_DEPTH + 4 * depth_lane;
#pragma unroll 1
  for (; k + (UNROLL - 1) * K_BLOCK_DEPTH + 4 <= end; k += UNROLL * K_BLOCK_DEPTH) {
    FOR_EACH(u, UNROLL) load_block(wide, k + u * K_BLOCK_DEPTH, 4, blocks[u]);
    FOR_EACH(u, UNROLL) add_block(blocks[u], thin, k + u * K_BLOCK_DEPTH, 4, sums);
  }
#pragma unroll 1
  for (; k < end; k += K_BLOCK_DEPTH) {
    load_block(wide, k, min(end - k, 4L), blocks[0]);
    add_block(blocks[0], thin, k, min(end - k, 4L), sums);
  }

  for (uint half_count = DEPTH_LANES / 2; half_count > 0; half_count /= 2) {
    if (depth_lane >= half_count && depth_lane < 2 * half_count) {
      FOR_EACH(t, THIN) lane_sums[t][item] = sums[t];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (depth_lane < half_count) {
      FOR_EACH(t, THIN) sums[t] += lane_sums[t][item + half_count * DEPTH_LANE_STRIDE];
    }
  }
  if (depth_lane != 0) return;

  const Output output = output_of(s, unit, C, update, partials);
#if A_IS_WIDE
#define SUM(t, i) ((const float*)&sums[t])[i]
  FOR_EACH(i, 4) {
    output_vector(output, output_row(s, output, line + i, false), 0,
                  (float4)(SUM(0, i), SUM(THIN - 1, i), 0.0f, 0.0f));
  }
#else
  FOR_EACH(t, THIN) output_vector(output, output_row(s, output, t, false), line, sums[t]);
#endif
}
