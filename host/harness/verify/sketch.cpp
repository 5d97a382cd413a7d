#include "harness/verify/sketch.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "base/parallel.h"
#include "harness/verify/data.h"

namespace sgemm {
namespace {

int64_t folded_width(const Shape& shape) {
  constexpr int64_t kMostProducts = int64_t{1} << 28;
  constexpr int64_t kMostNumbers = int64_t{1} << 21;
  constexpr int64_t kFewestColumns = 16;
  const int64_t affordable =
      std::min(kMostProducts / shape.elements(kA), kMostNumbers / (shape.batch * shape.m));
  return std::min(shape.n, std::max(kFewestColumns, affordable));
}

}  // namespace

Sketch::Sketch(const Inputs& inputs)
    : shape_(inputs.shape),
      width_(folded_width(shape_)),
      signs_(shape_.n),
      product_(inputs.lines() * width_) {
  for (int64_t j = 0; j < shape_.n; j++) signs_[j] = (scramble(j) & 1) != 0 ? 1 : -1;

  // A panel of BX at a time, small enough to stay in cache while every row of A passes it.
  constexpr int64_t kPanelNumbers = 32768;
  const int64_t panel_depth = std::max<int64_t>(1, kPanelNumbers / width_);
  std::vector<double> panel(std::min(panel_depth, shape_.k) * width_);
  for (int64_t top = 0; top < inputs.lines(); top += shape_.m) {
    for (int64_t first_k = 0; first_k < shape_.k; first_k += panel_depth) {
      const int64_t depth = std::min(panel_depth, shape_.k - first_k);
      parallel_ranges(depth, shape_.n, [&](int64_t first, int64_t last) {
        for (int64_t k = first; k < last; k++) {
          fold(inputs.b_matrix(top) + (first_k + k) * shape_.n, &panel[k * width_]);
        }
      });
      parallel_ranges(shape_.m, depth * width_, [&](int64_t first, int64_t last) {
        const int64_t width = width_;
        for (int64_t line = top + first; line < top + last; line++) {
          double* sums = &product_[line * width];
          for (int64_t k = 0; k < depth; k++) {
            const double a = inputs.a_row(line)[first_k + k];
            for (int64_t j = 0; j < width; j++) sums[j] += a * panel[k * width + j];
          }
        }
      });
    }
  }
}

double Sketch::norm(std::span<const float> likely_c) const {
  const auto frobenius = [](const auto& values) {
    double squares = 0;
    for (const double value : values) squares += value * value;
    return std::sqrt(squares);
  };
  const double folded = frobenius(product_);
  return width_ < shape_.n && distance(likely_c) < 1e-3 * folded ? frobenius(likely_c) : folded;
}

void Sketch::fold(const float* row, double* folded) const {
  std::fill_n(folded, width_, 0.0);
  for (int64_t left = 0; left < shape_.n; left += width_) {
    const int64_t count = std::min(width_, shape_.n - left);
    for (int64_t j = 0; j < count; j++) folded[j] += double(row[left + j]) * signs_[left + j];
  }
}

double Sketch::distance(std::span<const float> c) const {
  std::mutex mutex;
  double total = 0;
  parallel_ranges(shape_.batch * shape_.m, shape_.n, [&](int64_t first, int64_t last) {
    std::vector<double> folded(width_);
    double squares = 0;
    for (int64_t line = first; line < last; line++) {
      fold(&c[line * shape_.n], folded.data());
      for (int64_t j = 0; j < width_; j++) {
        const double difference = folded[j] - product_[line * width_ + j];
        squares += difference * difference;
      }
    }
    const std::lock_guard lock(mutex);
    total += squares;
  });
  return std::sqrt(total);
}

}  // namespace sgemm
