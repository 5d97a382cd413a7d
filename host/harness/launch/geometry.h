#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/source/clues.h"

// The arithmetic of launch inference: from the cells that a probe wrote to launches worth trying.

namespace sgemm {

using Pair = std::array<int64_t, 2>;

inline std::vector<std::string> as_expressions(const Pair& sizes) {
  return {std::to_string(sizes[0]), std::to_string(sizes[1])};
}

// The cells of C that a launch wrote.
struct Footprint {
  int64_t written = 0;
  int64_t right = 0;
  int64_t rows = 0;  // that hold a written cell
  int64_t columns = 0;
  int64_t height = 0;  // of the box round the written cells
  int64_t width = 0;
  int64_t zeros = 0;   // among the written cells; no whole sum of a probe's data is 0
  double seconds = 0;  // that the probe worked, which other programs do not lengthen

  bool dense() const { return written > 0 && written == height * width; }
  // A few bad cells are the kernel's fault, not the launch's.
  bool mostly_right() const { return written > 0 && (written - right) * 100 <= written; }
};

// The footprints of 1x1, 2x1 and 1x2 work-groups.
struct Survey {
  Footprint alone;
  std::array<Footprint, 2> doubled;

  bool idle(size_t dimension) const { return doubled.at(dimension).written == alone.written; }
  // Whether the rows of C seem to be counted by dimension 0.
  bool rows_first() const;
};

// From a survey with one work-item a group: the local size is the tile over an item's outputs.
std::vector<Pair> derived_local_sizes(const Survey& single_items);

// For tiles that show only in `local_bytes` of __local arrays, largest first: each of the kernel's
// numbers as a square tile over an item's outputs, or as a row if its groups have one dimension.
std::vector<Pair> tile_local_sizes(const Survey& single_items, const Clues& clues,
                                   int64_t local_bytes);

// Whether __local arrays of this size are just what a group with this footprint would stage: a tile
// of A and one of B, or a float for each work-item.
bool holds_tiles_of(const Footprint& group, const Pair& local, const Clues& clues,
                    int64_t local_bytes);

// For kernels that leave the local size free.
std::vector<Pair> usual_local_sizes(bool one_dimension);

// Every pair of powers of two and of the kernel's numbers, smallest first.
std::vector<Pair> all_local_sizes(const Clues& clues, int64_t most_items);

// Global sizes, as expressions, that would repeat the surveyed work-group over C; likeliest first.
// `reach` is the rows and the columns of a group, or 0 where it takes however many there are.
std::vector<std::vector<std::string>> possible_grids(const Survey& survey, const Pair& local,
                                                     const Pair& reach, const Clues& clues);

}  // namespace sgemm
