#pragma once

#include <cstdint>

#include "core/shape.h"

namespace sgemm {

enum class Layout { row_major, column_major };

// Where a matrix lies in its buffer, in elements.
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
};

// C = A * B on dense row-major matrices.
inline Problem plain_problem(const Shape& shape) {
  return {.shape = shape,
          .a = {0, shape.k, shape.m * shape.k},
          .b = {0, shape.n, shape.k * shape.n},
          .c = {0, shape.n, shape.m * shape.n}};
}

}  // namespace sgemm
