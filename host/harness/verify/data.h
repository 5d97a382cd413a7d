#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/shape.h"

namespace sgemm {

enum class DataKind {
  uniform,   // in [-1, 1)
  positive,  // in (0, 1]
  wide,      // either sign, with magnitudes from 2^-20 to 2^21
  integers,  // from -3 to 3 but never 0, so that every sum is exact and every term counts
  counts,    // from 1 to 3: exact too, and no sum is 0, so every write to C shows
  file,      // the user's own
  // The rest are like the data of real programs. docs/commands.md defines them.
  normal,
  relu,
  gelu,
  masked,
  outliers,
  softmax,
  causal_softmax,
  pruned,
  sparse,
  lower,
  lower_upper,
  upper_upper,
  log_normal,
  gaussian_kernel,
  subnormal,
  one_hot,
};

std::string_view to_string(DataKind kind);
// For messages: "small integers", "uniform data".
std::string describe(DataKind kind);
// The kinds that --data takes, with commas between.
std::string data_kind_names();
DataKind parse_data_kind(std::string_view text);

// Fills A or B, dense and row-major. The values depend on nothing but the arguments.
void generate(std::span<float> values, DataKind kind, uint64_t seed, Matrix matrix,
              const Shape& shape);

// Its part for the kinds from `normal` on. Element i is drawn from scramble(stream + i).
void generate_real(std::span<float> values, DataKind kind, uint64_t stream, Matrix matrix,
                   const Shape& shape);

// A well-mixed hash, used as a random number generator that threads can share.
constexpr uint64_t scramble(uint64_t value) {
  value = (value + 1) * 0x9E3779B97F4A7C15;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

}  // namespace sgemm
