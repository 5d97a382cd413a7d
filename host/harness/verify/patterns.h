#pragma once

#include <array>
#include <span>

#include "harness/verify/inputs.h"

namespace sgemm {

// What a kernel did in place of the product, as far as its result shows.
struct Pattern {
  enum class Kind {
    none,
    stride,             // the lines of the matrix are taken to be `size` apart
    transposed,         // the matrix is indexed with its row and its column exchanged
    transposed_tiles,   // the same within each tile
    other_block,        // a work-group takes the block that belongs to the other dimension's id
    exchanged_limits,   // rows are tested against N, and columns against M
    doubled_offset,     // a tile's offset counts twice
    missing_terms,      // each sum lacks its last `size` terms
    missing_last_tile,  // what lies past the last multiple of `size` is unwritten
    carried_sum,        // a sum starts from an earlier one
    added_to_c,         // a sum starts from what C held
    holes,              // none of those, but many elements are unwritten or not finite
  };

  Kind kind = Kind::none;
  Matrix matrix = kC;
  int64_t size = 0;
};

// Tests each classic mistake against a sample of the wrong elements in the first product. The
// inputs must be whole numbers, so that a hypothesis is either exactly right or wrong. `by_columns`
// says how the kernel was given each matrix, and `poison` is what C held before.
Pattern find_pattern(const Inputs& inputs, const std::array<bool, 3>& by_columns,
                     std::span<const float> c, float poison);

}  // namespace sgemm
