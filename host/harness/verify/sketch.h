#pragma once

#include <vector>

#include "harness/verify/inputs.h"

namespace sgemm {

// Measures a result's distance from the FP64 product without computing that product.
//
// A matrix X with random signs folds the N columns of C into a few. Then (C - AB)X = CX - A(BX)
// costs far less than AB, every element of C counts in it, and its squared norm has the mean of
// |C - AB|^2. For small problems X keeps all N columns, and the figure is exact.
class Sketch {
 public:
  explicit Sketch(const Inputs& inputs);

  // The Frobenius norm of C - AB.
  double distance(std::span<const float> c) const;

  // That of AB. Folding estimates it badly where AB has few directions, as with positive data, so
  // it is taken from `likely_c` if that is close to AB.
  double norm(std::span<const float> likely_c) const;

 private:
  void fold(const float* row, double* folded) const;

  Shape shape_;
  int64_t width_;
  std::vector<int8_t> signs_;
  std::vector<double> product_;
};

}  // namespace sgemm
