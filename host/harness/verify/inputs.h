#pragma once

#include <span>

#include "base/shape.h"

namespace sgemm {

// A and B, dense and row-major. A "line" is a row of A or of C, counted through the whole batch.
struct Inputs {
  Shape shape;
  std::span<const float> a;
  std::span<const float> b;

  int64_t lines() const { return shape.batch * shape.m; }
  const float* a_row(int64_t line) const { return &a[line * shape.k]; }
  const float* b_matrix(int64_t line) const { return &b[line / shape.m * shape.k * shape.n]; }
};

// One element of C in FP64.
struct ExactElement {
  double value = 0;
  double magnitude = 0;  // the sum of |a||b|
};

ExactElement exact_element(const Inputs& inputs, int64_t index);

// All of C in FP64, rounded once. It is slow: for small shapes, or where CLBlast has failed.
void multiply_on_host(const Inputs& inputs, std::span<float> c);

}  // namespace sgemm
