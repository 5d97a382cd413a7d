#include "harness/worker/backends/transposing.h"

#include <algorithm>

namespace sgemm {

void transpose(std::span<const float> from, std::span<float> to, int64_t rows, int64_t columns) {
  constexpr int64_t kStrip = 16;
  for (int64_t start = 0; start < std::ssize(from); start += rows * columns) {
    for (int64_t top = 0; top < rows; top += kStrip) {
      for (int64_t j = 0; j < columns; j++) {
        for (int64_t i = top; i < std::min(rows, top + kStrip); i++)
          to[start + j * rows + i] = from[start + i * columns + j];
      }
    }
  }
}

Problem stored_problem(const Shape& shape, const Storage& by_columns) {
  Problem problem = plain_problem(shape);
  problem.transpose_a = by_columns[kA];
  problem.transpose_b = by_columns[kB];
  problem.a.leading = problem.line_length(kA);
  problem.b.leading = problem.line_length(kB);
  return problem;
}

StoredInputs::StoredInputs(const Problem& problem, std::span<const float> a,
                           std::span<const float> b)
    : shared_{a, b} {
  for (const Matrix matrix : {kA, kB}) {
    if (problem.by_rows(matrix)) continue;
    copies_[matrix].resize(shared_[matrix].size());
    transpose(shared_[matrix], copies_[matrix], problem.shape.rows(matrix),
              problem.shape.columns(matrix));
  }
}

}  // namespace sgemm
