#pragma once

#include <cstdint>
#include <set>
#include <string_view>

#include "core/shape.h"

namespace sgemm {

// What a kernel's text suggests about its launch. Clues order the search; only probes decide.
struct Clues {
  std::set<int64_t> numbers;  // its constants and integer literals
  bool uses_global_id = false;
  bool uses_local_size = false;
  bool uses_grid_size = false;
  bool uses_second_dimension = false;
};

Clues find_clues(std::string_view source);

// A shape on which to probe: unequal sizes that are multiples of the likely tiles, and that lie on
// the same side as `wanted` of any threshold at which the kernel may change its path.
// It is square only for a kernel that takes one size and is wanted on a square shape.
Shape probe_shape(const Clues& clues, const Shape& wanted, bool takes_one_size);

}  // namespace sgemm
