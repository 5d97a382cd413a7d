#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "base/shape.h"

namespace sgemm {

// What a kernel's text suggests about its launch. Clues order the search; only probes decide.
struct Clues {
  std::set<int64_t> numbers;  // its constants and integer literals
  bool uses_global_id = false;
  bool uses_local_size = false;
  bool uses_grid_size = false;
  bool uses_second_dimension = false;
  bool mentions_local_memory = false;
  bool has_constant_one = false;  // which could be the side of a tile
  std::array<bool, 2> uses_local_id{};
  std::array<bool, 2> uses_items{};  // in each dimension, whether it tells a group's items apart

  // More work-items in a dimension that the kernel ignores would only repeat its work.
  bool allows(const std::array<int64_t, 2>& local) const {
    return (local[0] == 1 || uses_items[0]) && (local[1] == 1 || uses_items[1]);
  }
};

Clues find_clues(std::string_view source);

// The shapes on which to probe. The first has unequal sizes that are multiples of the likely tiles,
// and that lie on the same side as `wanted` of any threshold at which the kernel may change its
// path. The rest are for kernels that fail there: a square one, and one no deeper than `wanted`.
// A kernel that takes one size, and is wanted on a square shape, gets only the square one.
std::vector<Shape> probe_shapes(const Clues& clues, const Shape& wanted, bool takes_one_size);

}  // namespace sgemm
