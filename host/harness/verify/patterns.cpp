#include "harness/verify/patterns.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "harness/verify/poison.h"
#include "harness/verify/wrong_elements.h"

namespace sgemm {
namespace {

using Kind = Pattern::Kind;
using Element = WrongElements::Element;
using Lookup = WrongElements::Lookup;

constexpr auto kTileSides =
    std::to_array<int64_t>({1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 256});

// Whether the elements come of a kernel that looks this one input up so, and the other rightly.
bool misreads(const WrongElements& wrong, Matrix matrix, const Lookup& lookup) {
  const Matrix other = matrix == kA ? kB : kA;
  const Lookup right = wrong.with_stride(other, wrong.stride(other));
  return matrix == kA ? wrong.come_of_reading(lookup, right) : wrong.come_of_reading(right, lookup);
}

Pattern wrong_strides(const WrongElements& wrong) {
  const Shape& shape = wrong.inputs().shape;
  for (const int64_t size : {shape.m, shape.n, shape.k}) {
    if (wrong.come_of_storing(size, false)) return {Kind::stride, kC, size};
    for (const int64_t of_b : {shape.m, shape.n, shape.k}) {
      if (!wrong.come_of_reading(wrong.with_stride(kA, size), wrong.with_stride(kB, of_b)))
        continue;
      return size != wrong.stride(kA) ? Pattern{Kind::stride, kA, size}
                                      : Pattern{Kind::stride, kB, of_b};
    }
  }
  return {};
}

Pattern transposed_matrices(const WrongElements& wrong) {
  const Shape& shape = wrong.inputs().shape;
  for (const int64_t size : {shape.m, shape.n, shape.k}) {
    if (wrong.come_of_storing(size, true)) return {Kind::transposed, kC, size};
    for (const Matrix matrix : {kA, kB}) {
      const auto lookup = [&](Cell at) { return wrong.index(matrix, {at.column, at.row}, size); };
      if (misreads(wrong, matrix, lookup)) return {Kind::transposed, matrix, size};
    }
  }
  return {};
}

// Within its tile, in pieces that stay as they are: a work-item's own outputs.
Cell mirrored(Cell cell, int64_t tile, int64_t piece) {
  const int64_t shift = (cell.column % tile / piece - cell.row % tile / piece) * piece;
  return {cell.row + shift, cell.column - shift};
}

Pattern transposed_tiles(const WrongElements& wrong) {
  for (const int64_t tile : kTileSides) {
    for (int64_t piece = 1; piece < tile && tile % piece == 0; piece *= 2) {
      if (wrong.hold_values_of([&](Cell cell) { return mirrored(cell, tile, piece); }))
        return {Kind::transposed_tiles, kC, tile};
    }
    const auto in_tiles = [&](Matrix matrix) -> Lookup {
      return [&wrong, matrix, tile](Cell cell) {
        return wrong.index(matrix, mirrored(cell, tile, 1), wrong.stride(matrix));
      };
    };
    for (const Matrix matrix : {kA, kB}) {
      if (misreads(wrong, matrix, in_tiles(matrix))) return {Kind::transposed_tiles, matrix, tile};
    }
    if (wrong.come_of_reading(in_tiles(kA), in_tiles(kB)))
      return {Kind::transposed_tiles, kA, tile};
  }
  return {};
}

Pattern other_blocks(const WrongElements& wrong) {
  for (const int64_t height : kTileSides) {
    for (const int64_t width : kTileSides) {
      if (height % width != 0 && width % height != 0) continue;
      for (const Matrix matrix : kMatrices) {
        const auto source = [&](Cell at) {
          return Cell{matrix == kB ? at.row : at.column / width * height + at.row % height,
                      matrix == kA ? at.column : at.row / height * width + at.column % width};
        };
        if (wrong.hold_values_of(source)) return {Kind::other_block, matrix};
      }
    }
  }
  return {};
}

// The offset of a tile of C counts twice in a load, or in the store. A global id that stands for a
// local one adds only as much as the group has work-items.
bool doubles_tile_of_c(const WrongElements& wrong, int64_t tile) {
  for (int64_t extra = tile; extra > 0 && tile % extra == 0; extra /= 2) {
    for (const bool in_store : {false, true}) {
      const auto moved = [&](int64_t at) {
        return in_store ? at - at / (tile + extra) * extra : at + at / tile * extra;
      };
      if (wrong.hold_values_of([&](Cell at) {
            return Cell{moved(at.row), at.column};
          }) ||
          wrong.hold_values_of([&](Cell at) {
            return Cell{at.row, moved(at.column)};
          }) ||
          wrong.hold_values_of([&](Cell at) {
            return Cell{moved(at.row), moved(at.column)};
          }))
        return true;
    }
  }
  return false;
}

// The same for a tile along K, whose loads may or may not be tested against K.
bool doubles_tile_of_k(const WrongElements& wrong, int64_t tile, bool is_tested) {
  const auto doubled = [&](Matrix matrix) -> Lookup {
    return [&wrong, matrix, tile, is_tested](Cell cell) -> std::optional<int64_t> {
      int64_t& k = matrix == kA ? cell.column : cell.row;
      k += k / tile * tile;
      if (is_tested && k >= wrong.inputs().shape.k) return std::nullopt;
      return wrong.index(matrix, cell, wrong.stride(matrix));
    };
  };
  return misreads(wrong, kA, doubled(kA)) || misreads(wrong, kB, doubled(kB)) ||
         wrong.come_of_reading(doubled(kA), doubled(kB));
}

Pattern doubled_offsets(const WrongElements& wrong) {
  for (const int64_t tile : kTileSides) {
    if (doubles_tile_of_c(wrong, tile) || doubles_tile_of_k(wrong, tile, false) ||
        doubles_tile_of_k(wrong, tile, true))
      return {Kind::doubled_offset, kC, tile};
  }
  return {};
}

double term_of(const Inputs& inputs, Cell cell, int64_t k) {
  return double(inputs.a_row(cell.row)[k]) * inputs.b[k * inputs.shape.n + cell.column];
}

Pattern missing_terms(const WrongElements& wrong) {
  const Inputs& inputs = wrong.inputs();
  std::vector<double> lacking(wrong.elements().size());
  for (int64_t terms = 1; terms < inputs.shape.k; terms++) {
    for (size_t i = 0; i < lacking.size(); i++)
      lacking[i] += term_of(inputs, wrong.elements()[i].cell, inputs.shape.k - terms);
    if (wrong.nearly_all([&](const Element& element) {
          return element.stored == element.right - lacking[&element - wrong.elements().data()];
        }))
      return {Kind::missing_terms, kC, terms};
  }
  return {};
}

// A work-item goes on to its next element with the last one's sum. It may turn a corner now and
// then, so a third of the elements is enough.
Pattern sums_carried_along_c(const WrongElements& wrong) {
  constexpr int64_t kLongestStep = 256;
  constexpr int64_t kLeastHits = 16;
  for (int64_t step = 1; step <= kLongestStep; step++) {
    for (const Cell back : {Cell{0, step}, Cell{step, 0}}) {
      const int64_t hits = std::ranges::count_if(wrong.elements(), [&](const Element& element) {
        const Cell last{element.cell.row - back.row, element.cell.column - back.column};
        return last.row >= 0 && last.column >= 0 &&
               element.stored == element.right + wrong.stored(last);
      });
      if (hits >= std::max<int64_t>(kLeastHits, std::ssize(wrong.elements()) / 3))
        return {Kind::carried_sum};
    }
  }
  return {};
}

// Each tile's sum is added to the total, and is then the start of the next tile's.
Pattern sums_carried_along_k(const WrongElements& wrong) {
  const Inputs& inputs = wrong.inputs();
  for (const int64_t tile : kTileSides) {
    const int64_t tiles = ceil_div(inputs.shape.k, tile);
    if (wrong.nearly_all([&](const Element& element) {
          double sum = 0;
          for (int64_t k = 0; k < inputs.shape.k; k++) {
            const int64_t times = tiles - k / tile;
            sum += double(times) * term_of(inputs, element.cell, k);
          }
          return sum == element.stored;
        }))
      return {Kind::carried_sum, kC, tile};
  }
  return {};
}

// For a C in which just one rectangle is written, from the first element on.
Pattern unwritten_margins(const Shape& shape, std::span<const float> c, float poison) {
  const auto is_written = [&](int64_t row, int64_t column) {
    return !same_bits(c[row * shape.n + column], poison);
  };
  int64_t height = 0;
  int64_t width = 0;
  while (height < shape.m && is_written(height, 0)) height++;
  while (width < shape.n && is_written(0, width)) width++;
  if (height == 0 || (height == shape.m && width == shape.n)) return {};
  for (int64_t row = 0; row < shape.m; row++) {
    for (int64_t column = 0; column < shape.n; column++) {
      if (is_written(row, column) != (row < height && column < width)) return {};
    }
  }
  for (const int64_t tile : kTileSides) {
    const auto is_cut = [&](int64_t written, int64_t size) {
      return written == size || written == size - size % tile;
    };
    if (is_cut(height, shape.m) && is_cut(width, shape.n) && tile < std::min(height, width))
      return {Kind::missing_last_tile, kC, tile};
  }
  return height == width && height == std::min(shape.m, shape.n) ? Pattern{Kind::exchanged_limits}
                                                                 : Pattern{};
}

}  // namespace

Pattern find_pattern(const Inputs& inputs, const std::array<bool, 3>& by_columns,
                     std::span<const float> c, float poison) {
  const WrongElements wrong(inputs, by_columns, c, poison);
  if (wrong.elements().empty()) {
    const Pattern margins = unwritten_margins(inputs.shape, c, poison);
    if (margins.kind != Kind::none) return margins;
  } else {
    // On a small shape several may fit, so the plainest come first.
    for (const auto test :
         {missing_terms, wrong_strides, transposed_matrices, sums_carried_along_c,
          sums_carried_along_k, other_blocks, transposed_tiles, doubled_offsets}) {
      if (const Pattern pattern = test(wrong); pattern.kind != Kind::none) return pattern;
    }
  }
  return {wrong.has_holes() ? Kind::holes : Kind::none};
}

}  // namespace sgemm
