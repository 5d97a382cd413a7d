// The end of every epilogue: the sums of a work unit go to C, or to its slot of partial sums.
#include "common/float4.cl"
#include "common/schedule.cl"

// How C is to be updated.
typedef struct {
  Strides strides;
  float alpha, beta;
  int aligned;  // its rows start on 16-byte boundaries
  int padding;
} Update;

// This struct is flat, since NVIDIA's compiler copies nested structs through memory.
typedef struct {
  __global float* corner;
  long line_stride, batch_stride;
  float alpha, beta;
  int aligned;
  int rows, columns;  // from the corner to the edges
  int products;
} Output;

// The tile's columns from `first` up to `end` belong at at[column].
typedef struct {
  __global float* at;
  int first, end;
} OutputRow;

INLINE Output output_to_c(Schedule s, Tile tile, __global float* C, Update update) {
  Output output;
  output.line_stride = update.strides.line;
  output.batch_stride = update.strides.batch;
  output.corner = C + update.strides.offset + tile.product * output.batch_stride +
                  tile.top * output.line_stride + tile.left;
  output.alpha = update.alpha;
  output.beta = update.beta;
  output.aligned = update.aligned;
  output.rows = s.m - tile.top;
  output.columns = s.n - tile.left;
  output.products = tile.products;
  return output;
}

INLINE Output output_of(Schedule s, WorkUnit unit, __global float* C, Update update,
                        __global float* partials) {
  Output output = output_to_c(s, unit.tile, C, update);
  if (unit.slot >= 0) {
    output.corner = partials + (long)unit.slot * s.tile_m * s.tile_n;
    output.line_stride = s.tile_n;
    output.alpha = 1.0f;
    output.beta = 0.0f;
    output.aligned = 1;
  }
  return output;
}

INLINE OutputRow output_row(Schedule s, Output output, int row, bool merged) {
  const int product = merged ? (uint)row / s.lines_m : 0;
  const int line = row - product * s.lines_m;
  const bool inside = line < output.rows && (!merged || product < output.products);
  OutputRow result;
  result.first = product * s.lines_n;
  result.end = inside ? result.first + output.columns : 0;
  result.at =
      output.corner + product * output.batch_stride + line * output.line_stride - result.first;
  return result;
}

INLINE void output_vector(Output output, OutputRow row, int column, float4 sums) {
  if (column < row.first || column >= row.end) return;
  update_vector(row.at + column, output.alpha * sums, output.beta, row.end - column,
                output.aligned);
}

INLINE void output_float(Output output, OutputRow row, int column, float sum) {
  if (column < row.first || column >= row.end) return;
  update_vector(row.at + column, output.alpha * sum, output.beta, 1, false);
}

// Stores the elements of a vector for which `wanted` is not 0.
INLINE void output_masked_vector(Output output, OutputRow row, int column, float4 sums,
                                 int4 wanted) {
  if (wanted.x && wanted.y && wanted.z && wanted.w) {
    output_vector(output, row, column, sums);
    return;
  }
  if (wanted.x) output_float(output, row, column, sums.x);
  if (wanted.y) output_float(output, row, column + 1, sums.y);
  if (wanted.z) output_float(output, row, column + 2, sums.z);
  if (wanted.w) output_float(output, row, column + 3, sums.w);
}
