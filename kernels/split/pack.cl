// Turns one operand or both into FP16 parts, in one pass. A warp takes one block: see block.cl.
//
// The first work-groups try the certificate on a sample of C, in FP32 and from the inputs
// themselves. If most of it fails, the multiply is passed over.
#include "split/block.cl"
#include "split/certificate.cl"
#include "split/status.cl"

#define ITEMS 256
#define WARPS (ITEMS / 32)

// Lines past the edge repeat the last ones, which only feed sums that are never stored. Depths past
// K become zeros.
INLINE void read_block(__global const float* matrix, Source source, int product, uint first_line,
                       int k_block, int k, Block* block) {
  const bool in_pairs = source.aligned && !source.along_k;
  const uint own = min(first_line + own_lane() / 4 * 2, (uint)source.extent - (in_pairs ? 2 : 1));
  const long second = own + 1 < source.extent ? source.line_stride : 0;
  const long stride = source.depth_stride;
  const int first = own_lane() % 4 * 4, depths = k - k_block * K_BLOCK_DEPTH;
  __global const float* start =
      line_of(matrix, source, product, own) + k_block * K_BLOCK_DEPTH * stride;
  // One pointer walks through the depths, which takes fewer registers than their offsets would.
  __global const float* at = start + first * stride;
#define FOR_EACH_DEPTH(i) \
  _Pragma("unroll") for (int i = 0; i < 16; at += i % 4 == 3 ? 13 * stride : stride, i++)
  if (depths < K_BLOCK_DEPTH || !source.aligned) {
    FOR_EACH_DEPTH(i) {
      FOR_EACH(line, 2)
        block->values[line][i] = DEPTH_OF(i) < depths - first ? at[line * second] : 0.0f;
    }
  } else if (source.along_k) {
    FOR_EACH(i, 8)
      set_vector(block, i, *(__global const float4*)(at + i / 4 * second + i % 4 * 16));
  } else {
    FOR_EACH_DEPTH(i) set_pair(block, i, *(__global const float2*)at);
  }
  SCAN_LINES(block, min(depths, K_BLOCK_DEPTH), start[line * second + depth * stride])
}

// `parts` and `scales` are at the operand's first line, of `lines` in all.
INLINE void pack_block(__global const float* matrix, Source source, int batch, int k, uint group,
                       float lossy_below, bool are_columns, __global uint4* parts,
                       __global float* scales, uint lines) {
  const uint k_blocks = (k + K_BLOCK_DEPTH - 1) / K_BLOCK_DEPTH;
  const uint blocks = batch * (source.padded / BLOCK_LINES);
  const uint job = group * WARPS + (uint)get_local_id(0) / 32;
  if (job >= blocks * k_blocks) return;
  // Warps that run together read neighbouring memory.
  const uint inner = source.along_k ? k_blocks : blocks;
  const uint k_block = source.along_k ? job % inner : job / inner;
  const uint line = BLOCK_LINES * (source.along_k ? job / inner : job % inner);
  Block block;
  read_block(matrix, source, line / source.padded, line % source.padded, k_block, k, &block);
  Fragments fragments;
  const float2 pair = split_block(&block, lossy_below, are_columns, &fragments);
  const long layer_size = (long)lines * LINE_SIZE;
  __global uint4* corner = parts + k_block * K_BLOCK_LAYERS * layer_size + line * LINE_SIZE;
  STORE_FRAGMENTS(__global, corner, layer_size, fragments)
  if (own_lane() % 4 == 0)
    *(__global float2*)(scales + (long)k_block * lines + line + own_lane() / 2) = pair;
}

// Spreads the samples evenly but in no pattern.
INLINE uint sample_place(uint group, uint multiplier, uint count) {
  return mul_hi((group + 1) * multiplier, count);
}

INLINE uint reason_against(float sum, Bound row, Bound column, Tolerance tolerance) {
  if (!isfinite(sum)) return NOT_FINITE;
  if (fmax(row.x, column.x) > 0x1p96f) return EXTREME_SCALE;
  if (fabs(sum) >= needed_magnitude(tolerance, row, column)) return 0;
  return fmin(row.x, column.x) == LEAST_SCALE ? SUBNORMAL : WIDE_RANGE;
}

__kernel GROUP_OF(ITEMS) void pack(__global const float* restrict Rows, Source rows,
                                   __global const float* restrict Columns, Source columns,
                                   int batch, int k, Tolerance tolerance, uint sample_groups,
                                   uint row_groups, __global uint4* restrict parts,
                                   __global float* restrict scales, __global Status* status,
                                   int parity) {
  __local float sums[ITEMS][2];
  __local float4 bounds[WARPS][BLOCK_LINES];
  const uint item = get_local_id(0);
  const uint group = get_group_id(0);
  const bool samples = group < sample_groups;
  if (samples) {
    // The diagonal of a block of C, as each lane holds the same depths of its rows and columns.
    const int product = sample_place(group, 0x6a09e667, batch);
    const uint top = sample_place(group, 0xc13fa9a9, rows.padded / BLOCK_LINES) * BLOCK_LINES;
    const uint left = sample_place(group, 0x91e10da5, columns.padded / BLOCK_LINES) * BLOCK_LINES;
    float sum[2] = {0.0f, 0.0f};
    float4 bound[2] = {(float4)0.0f, (float4)0.0f};
#pragma unroll 1
    for (int k_block = item / 32; k_block * K_BLOCK_DEPTH < k; k_block += WARPS) {
      Block a, b;
      read_block(Rows, rows, product, top, k_block, k, &a);
      read_block(Columns, columns, product, left, k_block, k, &b);
      FOR_EACH(line, 2) {
        FOR_EACH(i, 16) sum[line] += a.values[line][i] * b.values[line][i];
#define SCALE(block) scales_of(block, line, largest_in_line(block, line), tolerance.lossy_below).y
        bound[line].lo = with_scale(bound[line].lo, SCALE(&a));
        bound[line].hi = with_scale(bound[line].hi, SCALE(&b));
      }
    }
    FOR_EACH(line, 2) {
      sums[item][line] = sum[line];
      if (item % 4 == 0) bounds[item / 32][own_lane() / 2 + line] = bound[line];
    }
  } else {
    const uint row_lines = row_groups > 0 ? batch * rows.padded : 0;
    const uint lines = row_lines + batch * columns.padded;
    if (group - sample_groups < row_groups) {
      pack_block(Rows, rows, batch, k, group - sample_groups, tolerance.lossy_below, false, parts,
                 scales, lines);
    } else {
      pack_block(Columns, columns, batch, k, group - sample_groups - row_groups,
                 tolerance.lossy_below, true, parts + row_lines * LINE_SIZE, scales + row_lines,
                 lines);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!samples || item >= BLOCK_LINES) return;
  float sum = 0.0f;
  float4 bound = 0.0f;
  FOR_EACH(warp, WARPS) {
    FOR_EACH(i, 4) sum += sums[32 * warp + item / 2 * 4 + i][item % 2];
    bound.even = fmax(bound.even, bounds[warp][item].even);
    bound.odd += bounds[warp][item].odd;
  }
  const uint reason = reason_against(sum, bound.lo, bound.hi, tolerance);
  if (reason == 0) return;
  atomic_inc(&status->panels[parity].failed_samples);
  atomic_or(&status->panels[parity].reasons, reason);
}
