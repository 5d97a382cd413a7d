#include "harness/verify/inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.h"

namespace sgemm {

ExactElement exact_element(const Inputs& inputs, int64_t index) {
  const int64_t n = inputs.shape.n;
  const float* a = inputs.a_row(index / n);
  const float* b = inputs.b_matrix(index / n) + index % n;
  ExactElement element;
  for (int64_t k = 0; k < inputs.shape.k; k++) {
    const double term = double(a[k]) * double(b[k * n]);
    element.value += term;
    element.magnitude += std::abs(term);
  }
  return element;
}

void multiply_on_host(const Inputs& inputs, std::span<float> c) {
  constexpr int64_t kPanel = 256;
  const Shape& shape = inputs.shape;
  parallel_ranges(inputs.lines(), shape.n * shape.k, [&](int64_t first, int64_t last) {
    for (int64_t left = 0; left < shape.n; left += kPanel) {
      const int64_t width = std::min(kPanel, shape.n - left);
      for (int64_t line = first; line < last; line++) {
        std::array<double, kPanel> sums{};
        const float* b = inputs.b_matrix(line) + left;
        for (int64_t k = 0; k < shape.k; k++) {
          const double a = inputs.a_row(line)[k];
          for (int64_t j = 0; j < width; j++) sums[j] += a * double(b[k * shape.n + j]);
        }
        for (int64_t j = 0; j < width; j++) c[line * shape.n + left + j] = float(sums[j]);
      }
    }
  });
}

}  // namespace sgemm
