// Generates matrices that are like the data of real programs.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "base/parallel.h"
#include "harness/verify/data.h"

namespace sgemm {
namespace {

// By Box and Muller. It is never exactly 0.
double normal_from(uint64_t bits) {
  const double radius = (double(bits >> 32) + 0.5) * 0x1p-32;
  const double turn = (double(bits & 0xFFFFFFFF) + 0.5) * 0x1p-32;
  return std::sqrt(-2 * std::log(radius)) * std::cos(2 * std::numbers::pi * turn);
}

bool is_kept(uint64_t bits, uint64_t percent) { return scramble(bits) % 100 < percent; }

double element_of_a(DataKind kind, uint64_t bits, int64_t row, int64_t column) {
  const double z = normal_from(bits);
  switch (kind) {
    case DataKind::relu:
    case DataKind::masked:
      return std::max(z, 0.0);
    case DataKind::gelu:
      return z * std::erfc(-std::numbers::sqrt2 * z);
    case DataKind::outliers:
      return column % 512 == 0 ? 1000 * z : z;
    case DataKind::softmax:
      return std::exp(4 * z);
    case DataKind::causal_softmax:
      return column <= row ? std::exp(2 * z) : 0;
    case DataKind::sparse:
      return is_kept(bits, 1) ? z : 0;
    case DataKind::lower:
    case DataKind::lower_upper:
      return column <= row ? z : 0;
    case DataKind::upper_upper:
      return column >= row ? z : 0;
    case DataKind::log_normal:
      return std::exp(2 * z);
    default:
      return z;
  }
}

double element_of_b(DataKind kind, uint64_t bits, int64_t row, int64_t column) {
  const double z = normal_from(bits);
  switch (kind) {
    case DataKind::relu:
    case DataKind::gelu:
    case DataKind::outliers:
      return 0.02 * z;
    case DataKind::masked:
      return is_kept(bits, 50) ? 1e-4 * z : 0;
    case DataKind::pruned:
      return is_kept(bits, 10) ? z : 0;
    case DataKind::sparse:
      return is_kept(bits, 1) ? z : 0;
    case DataKind::lower_upper:
    case DataKind::upper_upper:
      return column >= row ? z : 0;
    case DataKind::log_normal:
      return std::exp(2 * z);
    default:
      return z;
  }
}

// Calls fill(row's values, its number through the batch) for the rows side by side.
template <class Fill>
void for_each_row(std::span<float> values, int64_t columns, const Fill& fill) {
  constexpr int64_t kWorkEach = 50;
  parallel_ranges(std::ssize(values) / columns, kWorkEach * columns,
                  [&](int64_t first, int64_t last) {
                    for (int64_t line = first; line < last; line++)
                      fill(values.subspan(line * columns, columns), line);
                  });
}

void fill_gaussian_kernel(std::span<float> a, uint64_t stream, const Shape& shape) {
  constexpr int64_t kDimensions = 8;
  const int64_t each = std::max(shape.m, shape.k) * kDimensions;
  std::vector<float> points(shape.batch * each);
  for (int64_t i = 0; i < std::ssize(points); i++)
    points[i] = float(normal_from(scramble(stream + i)));
  for_each_row(a, shape.k, [&](std::span<float> row, int64_t line) {
    const float* own = &points[line / shape.m * each + line % shape.m * kDimensions];
    const float* other = &points[line / shape.m * each];
    for (float& value : row) {
      double squares = 0;
      for (int64_t d = 0; d < kDimensions; d++, other++)
        squares += double(own[d] - *other) * (own[d] - *other);
      value = float(std::exp(-squares / 2));
    }
  });
}

// With more rows than columns, the permutation repeats.
void fill_one_hot(std::span<float> a, uint64_t stream, const Shape& shape) {
  std::vector<int64_t> places(shape.k);
  std::iota(places.begin(), places.end(), 0);
  for (int64_t i = shape.k - 1; i > 0; i--)
    std::swap(places[i], places[scramble(stream + i) % (i + 1)]);
  for_each_row(a, shape.k, [&](std::span<float> row, int64_t line) {
    std::ranges::fill(row, 0.0F);
    row[places[line % shape.k]] = 1;
  });
}

}  // namespace

void generate_real(std::span<float> values, DataKind kind, uint64_t stream, Matrix matrix,
                   const Shape& shape) {
  if (values.empty()) return;
  if (matrix == kA && kind == DataKind::gaussian_kernel)
    return fill_gaussian_kernel(values, stream, shape);
  if (matrix == kA && kind == DataKind::one_hot) return fill_one_hot(values, stream, shape);
  const auto element = matrix == kA ? element_of_a : element_of_b;
  const bool sums_to_one =
      matrix == kA && (kind == DataKind::softmax || kind == DataKind::causal_softmax);
  const int64_t columns = shape.columns(matrix);
  for_each_row(values, columns, [&](std::span<float> row, int64_t line) {
    for (int64_t j = 0; j < columns; j++)
      row[j] =
          float(element(kind, scramble(stream + line * columns + j), line % shape.rows(matrix), j));
    if (!sums_to_one) return;
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (float& value : row) value = float(value / total);
  });
  if (matrix == kA && kind == DataKind::subnormal)
    values[scramble(~stream) % values.size()] = 1e-40F;
}

}  // namespace sgemm
