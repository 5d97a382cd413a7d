// A warpgroup multiplies one k-block with wgmma, on Hopper.
#include "common/wgmma.cl"
#include "split/tile.cl"

// Tells wgmma where the k-th 16 depths of a part start, and the distances to the next chunk and the
// next 8 lines. `layers` has the addresses of the first line, in chunks.
INLINE ulong descriptor(const uint* layers, int part, int k) {
  const uint next_chunk = CHUNK_AT(0, HIGH, 1), next_lines = CHUNK_AT(8, HIGH, 0);
  return upsample(next_lines, (next_chunk << 16) + layers[k / 2] + CHUNK_AT(0, part, k % 2 * 2));
}

// Starts a k-block's products into d. INSTRUCTION takes ROWS_OF(part, k) as its first operand.
// clang-format off
#define START_PRODUCTS(INSTRUCTION, ROWS_OF, b, d)                                                \
  __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;\n" : OPERANDS_AS("=f", d)::"memory");    \
  INSTRUCTION(d, ROWS_OF(LOW, 0), descriptor(b, HIGH, 0), "0");                               \
  FOR_EACH(k, K_BLOCK_DEPTH / 16) {                                                              \
    if (k > 0) INSTRUCTION(d, ROWS_OF(LOW, k), descriptor(b, HIGH, k), "1");                  \
    INSTRUCTION(d, ROWS_OF(HIGH, k), descriptor(b, LOW, k), "1");                             \
  }                                                                                           \
  FOR_EACH(k, K_BLOCK_DEPTH / 16) INSTRUCTION(d, ROWS_OF(HIGH, k), descriptor(b, HIGH, k), "1"); \
  WGMMA_COMMIT()
// clang-format on

INLINE void start_products_ss(const uint* a, const uint* b, float* d) {
#define DESCRIPTOR(part, k) descriptor(a, part, k)
  START_PRODUCTS(WGMMA_SS, DESCRIPTOR, b, d);
}

// Keeps the compiler from putting off the making of a fragment until it is needed.
INLINE void complete_fragments(Fragments* a) {
  FOR_EACH(i, 8) {
    const uint4 fragment = a->of[i / 4][i % 4];
    uint x = fragment.x, y = fragment.y, z = fragment.z, w = fragment.w;
    __asm__ volatile("" : "+r"(x), "+r"(y), "+r"(z), "+r"(w));
    a->of[i / 4][i % 4] = (uint4)(x, y, z, w);
  }
}

INLINE void start_products_rs(const Fragments* a, const uint* b, float* d) {
#define FRAGMENT(part, k) a->of[part][k]
  START_PRODUCTS(WGMMA_RS, FRAGMENT, b, d);
}

// Tells whether each vector of the tile's columns has one scale, which any row's can be multiplied
// by exactly. On ordinary data that is nearly always so.
INLINE bool have_shared_scales(__local const float* column_scales) {
  const float4 own = fabs(((__local const float4*)column_scales)[own_lane() % (COLUMNS / 4)]);
  const bool is_shared = (own.x == own.y) & (own.x == own.z) & (own.x == own.w) &
                         (own.x <= 0x1p14f) & ((own.x >= 0x1p-48f) | (own.x == 0.0f));
  uint all;
  __asm__ volatile(
      "{.reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, -1; selp.u32 %0, 1, 0, p;}"
      : "=r"(all)
      : "r"((uint)is_shared));
  return all;
}

// With `shared` scales, a sum takes one instruction in place of two.
INLINE void add_products(Sums* sums, const float* d, float2 row_scales,
                         __local const float* column_scales, bool shared) {
  __local const float4* own = (__local const float4*)column_scales + own_lane() % 4;
  if (shared) {
    FOR_EACH(q, ROW_VECTORS) {
      const float2 scales = fabs(row_scales) * fabs(*(__local const float*)(own + 4 * q));
      sums->vectors[0][q] = fma(vector_of(d + 8 * q, 0), (float4)scales.x, sums->vectors[0][q]);
      sums->vectors[1][q] = fma(vector_of(d + 8 * q, 1), (float4)scales.y, sums->vectors[1][q]);
    }
  } else {
    FOR_EACH(q, ROW_VECTORS) add_vectors(sums, q, d + 8 * q, row_scales, own[4 * q]);
  }
  bound_rows(sums, row_scales);
}

INLINE uint own_warpgroup(void) { return same_in_warp((uint)get_local_id(0) / 128); }
