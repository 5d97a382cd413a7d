#pragma once

#include <cstdint>

#include "base/shape.h"

namespace sgemm {

enum class Layout { row_major, column_major };

// Where a matrix lies in its buffer, in elements. It is `Strides` of kernels/common/basics.cl too.
struct Strides {
  int64_t offset = 0;
  int64_t leading = 0;
  int64_t batch = 0;
};

// The full BLAS problem: C = alpha * op(A) * op(B) + beta * C, where op(A) is m x k.
struct Problem {
  Shape shape;
  Layout layout = Layout::row_major;
  bool transpose_a = false;
  bool transpose_b = false;
  float alpha = 1;
  float beta = 0;
  Strides a;
  Strides b;
  Strides c;

  const Strides& strides(Matrix matrix) const { return matrix == kA ? a : matrix == kB ? b : c; }
  // Whether neighbours in memory lie along a row of op(A), op(B) or C.
  bool by_rows(Matrix matrix) const {
    const bool transposed = matrix == kA ? transpose_a : matrix == kB && transpose_b;
    return (layout == Layout::row_major) != transposed;
  }
  // A matrix is stored as lines of neighbours, a leading dimension apart.
  int64_t lines(Matrix matrix) const {
    return by_rows(matrix) ? shape.rows(matrix) : shape.columns(matrix);
  }
  int64_t line_length(Matrix matrix) const {
    return by_rows(matrix) ? shape.columns(matrix) : shape.rows(matrix);
  }
  // Whether any of the matrix is read or written.
  bool touches(Matrix matrix) const {
    return shape.m != 0 && shape.n != 0 && shape.batch != 0 &&
           (matrix == kC || (shape.k != 0 && alpha != 0));
  }
};

// C = A * B on dense row-major matrices.
inline Problem plain_problem(const Shape& shape) {
  return {.shape = shape,
          .a = {0, shape.k, shape.m * shape.k},
          .b = {0, shape.n, shape.k * shape.n},
          .c = {0, shape.n, shape.m * shape.n}};
}

}  // namespace sgemm
