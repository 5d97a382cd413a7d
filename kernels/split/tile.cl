// What the multiply kernels of `split` share: their parameters, and the sums of a work-item.
//
// All add low * high and high * low, then high * high. Tensor cores truncate as they accumulate, so
// the small terms go first, and after each step the sums are scaled back and move to FP32
// registers.
//
// Tuning parameters (split.toml has their constraints, and those that the host applies):
//   WARPGROUPS   sets of 128 work-items that multiply; each has 64 rows of the tile
//   COLUMNS      of the tile
//   PACKED       operands that pack.cl has prepared: 2, or 1 for the columns alone, or 0
//   TRANSPOSED   1 where the tile's rows are columns of B and of C, and its columns rows of A
//   STAGES       layers that local memory holds: of packed parts, or of floats on their way in
//   WGMMA        1 for wgmma, and 0 for mma.sync
// Set by the host from the problem, for an operand that is not packed:
//   ROWS_ALONG_K, COLUMNS_ALONG_K, ROWS_ALIGNED, COLUMNS_ALIGNED   as in a Source
// Set by the kernel:
//   ROW_VECTORS        of neighbouring sums that a work-item has in each of its rows, 16 columns
//   apart
#include "common/output.cl"
#include "split/certificate.cl"
#include "split/layout.cl"
#include "split/verdict.cl"

#define ROWS (64 * WARPGROUPS)

// All three kernels take these.
#define MULTIPLY_PARAMETERS                                                                        \
  __global const float *restrict Rows, Source rows, __global const float *restrict Columns,        \
      Source columns, __global const uint4 *restrict parts, __global const float *restrict scales, \
      Tolerance tolerance, __global float *C, Update update, __global float *partials, Schedule s, \
      __global uint *flags, __global Status *status, int parity, int first_panel
#define MULTIPLY_ARGUMENTS                                                                       \
  Rows, rows, Columns, columns, parts, scales, tolerance, C, update, partials, s, flags, status, \
      parity, first_panel

// Every work-item comes to the same answer, and the first records it.
INLINE bool takes_tensor_cores(__global Status* status, int parity, int first_panel) {
  const bool fallback = PACKED > 0 && needs_fallback(status->panels + parity);
  if (get_global_id(0) == 0) {
    if (first_panel) status->routes = status->repaired_low = status->repaired_high = 0;
    atomic_or(&status->routes, fallback ? status->panels[parity].reasons : TENSOR_CORES_USED);
  }
  return !fallback;
}

// A tile's first lines in their product.
INLINE uint first_row(Tile tile) { return TRANSPOSED ? tile.left : tile.top; }
INLINE uint first_column(Tile tile) { return TRANSPOSED ? tile.top : tile.left; }

// The same in the packed list, which has any rows before the columns. A tile at an edge runs on
// into other lines, which only feed sums that are never stored; the host leaves room after the
// last.
INLINE uint packed_rows(Schedule s, Source rows) { return PACKED == 2 ? s.batch * rows.padded : 0; }
INLINE uint packed_lines(Schedule s, Source rows, Source columns) {
  return packed_rows(s, rows) + s.batch * columns.padded;
}
INLINE uint packed_row(Source rows, Tile tile) {
  return tile.product * rows.padded + first_row(tile);
}
INLINE uint packed_column(Schedule s, Source rows, Source columns, Tile tile) {
  return packed_rows(s, rows) + tile.product * columns.padded + first_column(tile);
}

// What a work-item has of a block of 16 rows: two neighbouring rows.
typedef struct {
  float4 vectors[2][ROW_VECTORS];
  Bound bounds[2];
} Sums;

INLINE void clear_sums(Sums* sums) {
  FOR_EACH(row, 2) {
    sums->bounds[row] = 0.0f;
    FOR_EACH(q, ROW_VECTORS) sums->vectors[row][q] = 0.0f;
  }
}

// One quad of a row, of the products that `d` has in the tensor cores' order.
INLINE float4 vector_of(const float* d, int row) {
  return (float4)(d[2 * row], d[2 * row + 4], d[2 * row + 1], d[2 * row + 5]);
}

// Adds a step's products for one quad of each row.
INLINE void add_vectors(Sums* sums, int q, const float* d, float2 row_scales,
                        float4 column_scales) {
  FOR_EACH(row, 2) {
    sums->vectors[row][q] = fma(vector_of(d, row) * fabs(row == 0 ? row_scales.x : row_scales.y),
                                fabs(column_scales), sums->vectors[row][q]);
  }
}

INLINE void bound_rows(Sums* sums, float2 row_scales) {
  sums->bounds[0] = with_scale(sums->bounds[0], row_scales.x);
  sums->bounds[1] = with_scale(sums->bounds[1], row_scales.y);
}
