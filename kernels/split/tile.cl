// The main file of `split`, which computes C = alpha * A * B + beta * C on FP16 tensor cores at the
// accuracy of FP32. It has what the three multiply kernels share: wgmma.cl, mma.cl and stream.cl.
//
//        block tile                16 x 16 of a warp tile
//    <---- COLUMNS ---->           0     4     8     12
//   +-------------------+         +-----+-----+-----+-----+
//   | warp 0: 16 rows   |       0 |  0  |  1  |  2  |  3  |   Lane 4g + t has rows 2g and 2g + 1,
//   | warp 1            |       2 |  4  |  5  |  6  |  7  |   and a vector (float4) at column 4t
//   | warp 2            |         |          ...          |   of each 16. Its thread tile is thus
//   | warp 3            |      14 | 28  | 29  | 30  | 31  |   2 rows of ROW_VECTORS vectors.
//   +-------------------+         +-----+-----+-----+-----+
//   | next warpgroup    |      In mma.cl, a warp tile is 32 rows by half of the columns.
//
// K goes in k-blocks of 64, each of two layers of 32. Each float is scaled and split into a high
// and a low FP16 part, by pack.cl beforehand or else on the way:
//
//   operand        global memory          local memory            registers
//   packed         parts ----- TMA -----> stages ----------------------------> wgmma
//   packed         parts --- cp.async --> buffers -- ldmatrix --> fragments -> mma.sync
//   not packed     floats -- cp.async --> staging --- split ----> fragments -> either
//
// The tensor cores add low * high and high * low, then high * high. They truncate as they add, so
// the small terms go first, and each k-block's products are scaled back and added to FP32 sums. The
// epilogue stores the sums that are certified, and repair.cl computes the others again in FP32.
//
// Tuning parameters (split.toml has their constraints, and those that the host applies):
//   WARPGROUPS   sets of four warps that multiply; each has 64 rows of the block tile
//   COLUMNS      the width of the block tile
//   PACKED       operands that pack.cl has prepared: 2, or 1 for the columns alone, or 0
//   TRANSPOSED   1 where the tile's rows are columns of B and of C, and its columns rows of A
//   STAGES       layers that local memory holds: of packed parts, or of floats in staging buffers
//   WGMMA        1 for wgmma, and 0 for mma.sync
// Set by the host:
//   ROWS_ALONG_K, COLUMNS_ALONG_K   1 where an operand that is not packed runs along K in memory
//   ROWS_ALIGNED, COLUMNS_ALIGNED   1 where such an operand can be read in vectors
//   EMULATED                        1 for plain OpenCL in place of PTX, to test on any device
// Set by the kernel:
//   ROW_VECTORS  vectors in each row of a thread tile, 16 columns apart
//
// The host joins these files to a multiply kernel, with common/ as for fast/gpu.cl:
//   layout.cl                          how parts and scales lie in memory
//   cp_async.cl, staging.cl            cp.async, and the staging buffers that it fills
//   block.cl                           the split of floats into fragments
//   wgmma_k_block.cl, mma_k_block.cl   the products of one k-block
//   certificate.cl, epilogue.cl        the test of a sum's accuracy, and the epilogue
//   status.cl                          the status of a call, and the flags for repair.cl
#include "common/output.cl"
#include "split/certificate.cl"
#include "split/layout.cl"
#include "split/status.cl"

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

// These give a tile's first lines in their product.
INLINE uint first_row(Tile tile) { return TRANSPOSED ? tile.left : tile.top; }
INLINE uint first_column(Tile tile) { return TRANSPOSED ? tile.top : tile.left; }

// These give the same in the packed list, which has any rows before the columns. A tile at an edge
// runs on into other lines, which only feed sums that are never stored; the host leaves room after
// the last.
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

// A thread tile is a work-item's two neighbouring rows, of 16 that its warp has.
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

// Picks one vector of a row from the accumulator fragment `d`, which is in the tensor cores' order.
INLINE float4 vector_of(const float* d, int row) {
  return (float4)(d[2 * row], d[2 * row + 4], d[2 * row + 1], d[2 * row + 5]);
}

// Scales a k-block's products back and adds them, for one vector of each row.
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
