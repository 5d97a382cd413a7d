#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "base/shape.h"

namespace sgemm {

// A NumPy .npy file that holds a matrix, or a batch of them, of float32 or float64 in either byte
// order and either memory order. Mistakes are InputErrors.
class NpyFile {
 public:
  // Reads only the header.
  explicit NpyFile(std::filesystem::path path);

  int64_t batch() const { return batch_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  const std::filesystem::path& path() const { return path_; }

  // As row-major floats, of each matrix or of its transpose. Infinities and NaNs are refused, since
  // no result could be checked.
  void read(std::span<float> values, bool transposed = false) const;

 private:
  std::filesystem::path path_;
  int64_t batch_ = 1;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  int64_t data_offset_ = 0;
  int64_t item_bytes_ = 0;
  bool swapped_ = false;
  bool fortran_order_ = false;
};

// Writes C as float32, with three dimensions for a batch.
void write_npy(const std::filesystem::path& path, const Shape& shape, std::span<const float> c);

}  // namespace sgemm
