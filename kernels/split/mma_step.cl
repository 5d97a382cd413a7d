// One step of a warp with mma.sync, for sm_80 and later, or with plain OpenCL in its place.
//
// Set by the kernel:
//   BLOCKS       of 16 rows that a warp has
//   LAYER_SIZE   from a step's first layer in local memory to its second
#include "split/tile.cl"

#if EMULATED

typedef struct {
  __local const uint4* lines;
} RowParts;

INLINE void read_rows(__local const uint4* lines, RowParts* rows) { rows->lines = lines; }

INLINE float dot_parts(__local const uint4* a, int row, int a_part, __local const uint4* b,
                       int column, int b_part) {
  float8 sum = 0.0f;
  for (int chunk = 0; chunk < STEP_LAYERS * LAYER_CHUNKS; chunk++) {
    const int layer = chunk / LAYER_CHUNKS * LAYER_SIZE, within = chunk % LAYER_CHUNKS;
    sum += vload_half8(layer + CHUNK_AT(row, a_part, within), (__local const half*)a) *
           vload_half8(layer + CHUNK_AT(column, b_part, within), (__local const half*)b);
  }
  return dot(sum.lo + sum.hi, (float4)1.0f);
}

INLINE void multiply_columns(const RowParts rows[BLOCKS], __local const uint4* b,
                             float d[BLOCKS][8]) {
#pragma unroll 1
  for (int i = 0; i < 8 * BLOCKS; i++) {
    __local const uint4* a = rows[i / 8].lines;
    const int row = i % 4 / 2 * 8 + own_lane() / 4;
    const int column = i % 8 / 4 * 8 + own_lane() % 4 * 2 + i % 2;
    d[i / 8][i % 8] = dot_parts(a, row, LOW, b, column, HIGH) +
                      dot_parts(a, row, HIGH, b, column, LOW) +
                      dot_parts(a, row, HIGH, b, column, HIGH);
  }
}

#else

typedef struct {
  Fragments parts;
} RowParts;

// Four 8 x 8 matrices. Each lane gives the address of one of their 32 lines.
INLINE uint4 load_matrices(__local const uint4* line) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                   : "r"((uint)(size_t)line)
                   : "memory");
  return (uint4)(x, y, z, w);
}

INLINE void mma(float d[4], uint4 a, uint2 b) {
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

INLINE void read_rows(__local const uint4* lines, RowParts* rows) {
  lines += CHUNK_AT(own_lane() % 16, HIGH, own_lane() / 16);
  FOR_EACH(i, 8) {
    const int part = LOW - i / 4;
    rows->parts[part][i % 4] =
        load_matrices(lines + i % 4 / 2 * LAYER_SIZE + CHUNK_AT(0, part, i % 2 * 2));
  }
}

// Leaves in d the products of the rows with the 16 columns at b.
INLINE void multiply_columns(const RowParts rows[BLOCKS], __local const uint4* b,
                             float d[BLOCKS][8]) {
  uint4 columns[2][STEP_LAYERS][2];
  FOR_EACH(i, 8) {
    const int part = i / 4, layer = i / 2 % 2, eight = i % 2;
    columns[part][layer][eight] =
        load_matrices(b + layer * LAYER_SIZE + CHUNK_AT(8 * eight, part, 0) + own_lane());
  }
  FOR_EACH(i, 8 * BLOCKS) d[i / 8][i % 8] = 0.0f;
  FOR_EACH(product, 3) {
    FOR_EACH(k, STEP_DEPTH / 16) {
      FOR_EACH(i, 2 * BLOCKS) {
        const uint4 layer = columns[product == 1 ? LOW : HIGH][k / 2][i % 2];
        mma(d[i / 2] + i % 2 * 4, rows[i / 2].parts[product == 0 ? LOW : HIGH][k],
            k % 2 == 0 ? layer.lo : layer.hi);
      }
    }
  }
}

#endif

// `b` and `column_scales` start at the warp's first column.
INLINE void add_step_by_mma(Sums sums[BLOCKS], const RowParts rows[BLOCKS],
                            const float2 row_scales[BLOCKS], __local const uint4* b,
                            __local const float* column_scales) {
  FOR_EACH(q, QUADS) {
    float d[BLOCKS][8];
    multiply_columns(rows, b + q * BLOCK_LINES * LINE_SIZE, d);
    const float4 quad = ((__local const float4*)column_scales)[4 * q + own_lane() % 4];
    FOR_EACH(i, BLOCKS) add_quads(sums + i, q, d[i], row_scales[i], quad);
  }
  FOR_EACH(i, BLOCKS) bound_rows(sums + i, row_scales[i]);
}
