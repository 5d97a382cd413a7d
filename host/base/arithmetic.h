#pragma once

#include <cstdint>

namespace sgemm {

// For value >= 0 and step > 0.
constexpr int64_t ceil_div(int64_t value, int64_t step) {
  return value / step + (value % step != 0 ? 1 : 0);
}

constexpr int64_t round_up(int64_t value, int64_t step) { return ceil_div(value, step) * step; }

constexpr int64_t kFloatBytes = sizeof(float);
constexpr int64_t kMebibyte = int64_t{1} << 20;

}  // namespace sgemm
