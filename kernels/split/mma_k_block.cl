// A warp multiplies one k-block with mma.sync, on sm_80 and later, or with plain OpenCL.
//
// Set by the kernel:
//   BLOCKS   blocks of 16 rows in a warp tile
//   LINES    lines in a buffer
#include "split/tile.cl"

#define ITEMS (128 * WARPGROUPS)
// A buffer in local memory holds one k-block: two layers of parts, and then the scales.
#define LAYER_SIZE (LINES * LINE_SIZE)
#define SCALES_IN(buffer) ((__local float*)((buffer) + K_BLOCK_LAYERS * LAYER_SIZE))

#if EMULATED

// In place of fragments, a work-item has the whole of its two rows and four columns.
#define K_BLOCK_CHUNKS (K_BLOCK_LAYERS * LAYER_CHUNKS)
typedef struct {
  uint4 of[2][2][K_BLOCK_CHUNKS];
} RowParts;
typedef struct {
  uint4 of[2][4][K_BLOCK_CHUNKS];
} ColumnParts;

INLINE void read_line(__local const uint4* lines, int line, int part, uint4* chunks) {
#pragma unroll 1
  for (int i = 0; i < K_BLOCK_CHUNKS; i++)
    chunks[i] = lines[i / LAYER_CHUNKS * LAYER_SIZE + CHUNK_AT(line, part, i % LAYER_CHUNKS)];
}

INLINE void read_rows(__local const uint4* lines, int part, RowParts* rows) {
  FOR_EACH(i, 2) read_line(lines, 8 * i + own_lane() / 4, part, rows->of[part][i]);
}

INLINE void read_columns(__local const uint4* lines, ColumnParts* columns) {
#pragma unroll 1
  for (int i = 0; i < 8; i++)
    read_line(lines, i % 4 / 2 * 8 + own_lane() % 4 * 2 + i % 2, i / 4, columns->of[i / 4][i % 4]);
}

INLINE void multiply_parts(const RowParts* rows, int row_part, const ColumnParts* columns,
                           int column_part, float* d) {
#pragma unroll 1
  for (int i = 0; i < 8 * BLOCKS; i++) {
    const half* row = (const half*)rows[i / 8].of[row_part][i % 4 / 2];
    const half* column = (const half*)columns->of[column_part][i % 8 / 4 * 2 + i % 2];
    float8 sum = 0.0f;
    for (int k = 0; k < K_BLOCK_CHUNKS; k++) sum += vload_half8(k, row) * vload_half8(k, column);
    d[i] += dot(sum.lo + sum.hi, (float4)1.0f);
  }
}

#else

typedef Fragments RowParts;
typedef struct {
  uint4 of[2][K_BLOCK_LAYERS][2];  // [part][layer][8 columns]
} ColumnParts;

// Loads four 8 x 8 matrices. Each lane gives the address of one of their 32 lines.
INLINE uint4 load_matrices(__local const uint4* line) {
  uint x, y, z, w;
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                   : "r"((uint)(size_t)line)
                   : "memory");
  return (uint4)(x, y, z, w);
}

INLINE void mma(float* d, uint4 a, uint2 b) {
  __asm__(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
}

INLINE void read_rows(__local const uint4* lines, int part, RowParts* rows) {
  lines += CHUNK_AT(own_lane() % 16, HIGH, own_lane() / 16);
  FOR_EACH(k, K_BLOCK_DEPTH / 16)
    rows->of[part][k] = load_matrices(lines + k / 2 * LAYER_SIZE + CHUNK_AT(0, part, k % 2 * 2));
}

INLINE void read_columns(__local const uint4* lines, ColumnParts* columns) {
  FOR_EACH(i, 8) {
    const int part = i / 4, layer = i / 2 % 2, eight = i % 2;
    columns->of[part][layer][eight] =
        load_matrices(lines + layer * LAYER_SIZE + CHUNK_AT(8 * eight, part, 0) + own_lane());
  }
}

// Adds to d, which has 8 sums for each block, the products of one part of the rows with one of 16
// columns.
INLINE void multiply_parts(const RowParts* rows, int row_part, const ColumnParts* columns,
                           int column_part, float* d) {
  FOR_EACH(k, K_BLOCK_DEPTH / 16) {
    FOR_EACH(i, 2 * BLOCKS) {
      const uint4 layer = columns->of[column_part][k / 2][i % 2];
      mma(d + 4 * i, rows[i / 2].of[row_part][k], k % 2 == 0 ? layer.lo : layer.hi);
    }
  }
}

#endif

// The three products take two calls, as the rows' low fragments are free after the first.
INLINE void multiply_low_rows(const RowParts* rows, const ColumnParts* columns, float* d) {
  FOR_EACH(i, 8 * BLOCKS) d[i] = 0.0f;
  multiply_parts(rows, LOW, columns, HIGH, d);
}
INLINE void multiply_high_rows(const RowParts* rows, const ColumnParts* columns, float* d) {
  multiply_parts(rows, HIGH, columns, LOW, d);
  multiply_parts(rows, HIGH, columns, HIGH, d);
}
