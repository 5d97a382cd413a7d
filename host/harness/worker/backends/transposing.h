#pragma once

#include <span>

#include "base/problem.h"
#include "harness/launch/launch.h"

namespace sgemm {

// Transposes each rows x columns matrix of a batch.
void transpose(std::span<const float> from, std::span<float> to, int64_t rows, int64_t columns);

// C = A * B on dense matrices with a row-major C, where A and B may be stored by columns.
Problem stored_problem(const Shape& shape, const Storage& by_columns);

// A and B in the host's memory as a peer is to get them: the shared ones, or transposed copies.
class StoredInputs {
 public:
  StoredInputs() = default;
  StoredInputs(const Problem& problem, std::span<const float> a, std::span<const float> b);

  std::span<const float> operator[](Matrix matrix) const {
    return copies_[matrix].empty() ? shared_[matrix] : copies_[matrix];
  }

 private:
  std::array<std::span<const float>, 2> shared_;
  std::array<std::vector<float>, 2> copies_;
};

}  // namespace sgemm
