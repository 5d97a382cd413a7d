// A warp turns a block, 16 lines by one k-block of FP32, into fragments of FP16 parts.
//
// Tensor cores give lane 4g + t the lines g and g + 8, at depths 2t, 2t + 1, 2t + 8 and 2t + 9 of
// each 16. The lane reads lines 2g and 2g + 1 at depths 4t to 4t + 3 in their place, since those
// are neighbours in memory. A sum does not mind the order of its depths, and the order of the lines
// leaves each lane with four neighbouring columns of C.
#include "split/layout.cl"

// Exponents are biased, as in a float's bits. Below the least, scaling a sum back could round it.
#define TOP_EXPONENT 14
#define LEAST_EXPONENT 40
#define LEAST_SCALE as_float((LEAST_EXPONENT - TOP_EXPONENT) << 23)

// The depth of a lane's i-th float of a line, from that of its first.
#define DEPTH_OF(i) ((i) / 4 * 16 + (i) % 4)

typedef struct {
  float values[2][16];
#if EMULATED
  float largest[2];  // over the whole k-block, in place of shuffles
  uint least_rank[2];
#endif
} Block;

// A lane fills its block from 8 vectors that run along K, or else from 16 pairs that run across it.
INLINE void set_vector(Block* block, int i, float4 vec) {
  float* to = block->values[i / 4] + i % 4 * 4;
  to[0] = vec.x, to[1] = vec.y, to[2] = vec.z, to[3] = vec.w;
}
INLINE void set_pair(Block* block, int i, float2 pair) {
  block->values[0][i] = pair.x, block->values[1][i] = pair.y;
}

// Orders magnitudes as unsigned numbers, with zero last.
INLINE uint rank_of(float value) { return 2 * as_uint(value) - 1; }

#if EMULATED

// Whoever fills a block also looks at all of the lane's lines. ELEMENT is of `line` and `depth`.
#define SCAN_LINES(block, depths, ELEMENT)                                      \
  FOR_EACH(line, 2) {                                                           \
    block->largest[line] = 0.0f;                                                \
    block->least_rank[line] = UINT_MAX;                                         \
    _Pragma("unroll 1") for (int depth = 0; depth < (depths); depth++) {        \
      block->largest[line] = fmax(block->largest[line], fabs(ELEMENT));         \
      block->least_rank[line] = min(block->least_rank[line], rank_of(ELEMENT)); \
    }                                                                           \
  }

INLINE float largest_in_line(const Block* block, int line) { return block->largest[line]; }

// Without shuffles, only a lane's own two lines share a scale.
INLINE float largest_of_four_lines(float own) { return own; }

INLINE bool has_nonzero_below(const Block* block, int line, float limit) {
  return block->least_rank[line] < rank_of(limit);
}

INLINE uint2 split_pair(float x, float y) {
  ushort halves[4];
  vstore_half2_rte((float2)(x, y), 0, (half*)halves);
  vstore_half2_rte((float2)(x, y) - vload_half2(0, (const half*)halves), 1, (half*)halves);
  return (uint2)(upsample(halves[1], halves[0]), upsample(halves[3], halves[2]));
}

#else

#define SCAN_LINES(block, depths, ELEMENT)

// Returns the larger of the values of two lanes whose numbers differ in `bit`.
INLINE float larger_across(uint bit, float own) {
  float other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(other) : "f"(own), "r"(bit));
  return fmax(own, other);
}

INLINE float largest_in_line(const Block* block, int line) {
  float4 most = 0.0f;
  FOR_EACH(i, 4) {
    const float* from = block->values[line] + 4 * i;
    const float4 vec = fabs((float4)(from[0], from[1], from[2], from[3]));
    most = i == 0 ? vec : fmax(most, vec);
  }
  return larger_across(2, larger_across(1, fmax(fmax(most.x, most.y), fmax(most.z, most.w))));
}

INLINE float largest_of_four_lines(float own) { return larger_across(4, own); }

INLINE bool has_nonzero_below(const Block* block, int line, float limit) {
  uint least = UINT_MAX;
  FOR_EACH(i, 16) least = min(least, rank_of(block->values[line][i]));
  uint votes;
  __asm__ volatile("{.reg .pred p; setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1;}"
                   : "=r"(votes)
                   : "r"(least), "r"(rank_of(limit)));
  return (votes & 15u << (own_lane() & 28)) != 0;
}

// Returns the two high parts, and the two low ones.
INLINE uint2 split_pair(float x, float y) {
  uint high, low;
  float high_x, high_y;
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(high) : "f"(x), "f"(y));
  __asm__("{.reg .f16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y;}"
          : "=f"(high_x), "=f"(high_y)
          : "r"(high));
  __asm__("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(low) : "f"(x - high_x), "f"(y - high_y));
  return (uint2)(high, low);
}

#endif

// Returns the scale of a line's k-block in .x, and in .y what undoes it, as layout.cl describes.
// Inf and NaN need no care: they become NaN in every sum that they reach, and none is certified.
INLINE float2 scales_of(const Block* block, int line, float largest, float lossy_below) {
  const uint exponent = max(as_uint(largest) & 0x7f800000, (uint)LEAST_EXPONENT << 23);
  const float undo = largest == 0.0f ? 0.0f : as_float(exponent - (TOP_EXPONENT << 23));
  // Not lossy_below * undo: ptxas 13.0 merges that and rank_of into one multiply of integers.
  const float limit = as_float(as_uint(lossy_below) + exponent - ((127u + TOP_EXPONENT) << 23));
  return (float2)(as_float(((254u + TOP_EXPONENT) << 23) - exponent),
                  has_nonzero_below(block, line, limit) ? -undo : undo);
}

// Returns the scales of the lane's two lines. With `shares`, each of four neighbouring lines takes
// the scale of the largest if that is less than 8 times its own, which wgmma_k_block.cl gains by.
INLINE float2 split_block(const Block* block, float lossy_below, bool shares, Fragments* parts) {
  float2 largest = (float2)(largest_in_line(block, 0), largest_in_line(block, 1));
  if (shares) {
    const float most = largest_of_four_lines(fmax(largest.x, largest.y));
    if (8 * largest.x > most) largest.x = most;
    if (8 * largest.y > most) largest.y = most;
  }
  const float2 even = scales_of(block, 0, largest.x, lossy_below);
  const float2 odd = scales_of(block, 1, largest.y, lossy_below);
#define PAIR(line, at, scale) \
  split_pair(block->values[line][at] * scale, block->values[line][at + 1] * scale)
  FOR_EACH(i, K_BLOCK_DEPTH / 16) {
    const uint2 x = PAIR(0, 4 * i, even.x), y = PAIR(1, 4 * i, odd.x);
    const uint2 z = PAIR(0, 4 * i + 2, even.x), w = PAIR(1, 4 * i + 2, odd.x);
    parts->of[HIGH][i] = (uint4)(x.x, y.x, z.x, w.x);
    parts->of[LOW][i] = (uint4)(x.y, y.y, z.y, w.y);
  }
  return (float2)(even.y, odd.y);
}

// Each register of a fragment is one 8 x 8 matrix across the warp. `lines` is the block in the
// k-block's first layer, in address space SPACE.
#define STORE_FRAGMENTS(SPACE, lines, layer_size, parts)                                    \
  FOR_EACH(i, 2 * K_BLOCK_DEPTH / 16) {                                                     \
    const uint4 fragment = parts.of[i / 4][i % 4];                                          \
    SPACE uint* to =                                                                        \
        (SPACE uint*)((lines) + i % 4 / 2 * (layer_size) + CHUNK_AT(0, i / 4, i % 2 * 2)) + \
        own_lane();                                                                         \
    to[4 * CHUNK_AT(0, HIGH, 0)] = fragment.x;                                              \
    to[4 * CHUNK_AT(8, HIGH, 0)] = fragment.y;                                              \
    to[4 * CHUNK_AT(0, HIGH, 1)] = fragment.z;                                              \
    to[4 * CHUNK_AT(8, HIGH, 1)] = fragment.w;                                              \
  }
