#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <string_view>

namespace sgemm {

// Kernels take their sizes as int.
constexpr int64_t kMaxSize = std::numeric_limits<int32_t>::max();

// Indexes whatever there is one of for each matrix.
enum Matrix : int { kA, kB, kC };
constexpr std::array<Matrix, 3> kMatrices = {kA, kB, kC};

constexpr char name_of(Matrix matrix) { return "ABC"[matrix]; }

// `batch` products of an m x k matrix A with a k x n matrix B.
struct Shape {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;

  int64_t rows(Matrix matrix) const { return matrix == kB ? k : m; }
  int64_t columns(Matrix matrix) const { return matrix == kA ? k : n; }
  // Over the whole batch.
  int64_t elements(Matrix matrix) const { return batch * rows(matrix) * columns(matrix); }
  // The same for sizes not yet checked, whose product may overflow an integer.
  double rough_elements(Matrix matrix) const {
    return double(batch) * double(rows(matrix)) * double(columns(matrix));
  }
  // Of all three matrices.
  int64_t bytes() const {
    return (elements(kA) + elements(kB) + elements(kC)) * int64_t{sizeof(float)};
  }
  double flops() const { return 2.0 * double(batch) * double(m) * double(n) * double(k); }

  bool operator==(const Shape&) const = default;
};

// The greatest number of which M, N and K are all multiples.
inline int64_t unit_of(const Shape& shape) { return std::gcd(shape.m, std::gcd(shape.n, shape.k)); }

// "128x256x64", or "8 of 128x256x64" for a batch.
std::string to_string(const Shape& shape);

// "C[3][5]", or "C[3][5] of product 2" in a batch, for an index into dense row-major storage.
std::string element_name(const Shape& shape, Matrix matrix, int64_t index);

// A whole number from 1 to kMaxSize, or an InputError that calls it `name`.
int64_t parse_size(std::string_view text, std::string_view name);

}  // namespace sgemm
