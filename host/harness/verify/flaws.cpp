#include "harness/verify/flaws.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/arithmetic.h"
#include "base/format.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

constexpr int64_t kLargestTile = 256;

}  // namespace

void Flaws::add(int64_t index, float actual, float expected) {
  first_ = count_++ == 0 ? index : std::min(first_, index);
  if (same_bits(actual, poison_)) unwritten_++;
  if (!std::isfinite(actual)) not_finite_++;
  if (actual == expected + poison_) added_to_poison_++;
  const int64_t row = index / shape_.n % shape_.m;
  const int64_t column = index % shape_.n;
  mark(row, column,
       same_bits(actual, poison_) ? FlawMap::kUnwritten
       : std::isfinite(actual)    ? FlawMap::kWrong
                                  : FlawMap::kNotFinite);
  while (edge_tile_ <= kLargestTile && row < (shape_.m & -edge_tile_) &&
         column < (shape_.n & -edge_tile_)) {
    edge_tile_ *= 2;
  }
}

void Flaws::mark(int64_t row, int64_t column, char kind) {
  constexpr int64_t kMostBlocks = 80;
  if (map_.rows.empty()) {
    // A power of two, so that tiles show.
    const auto block =
        int64_t(std::bit_ceil(uint64_t(ceil_div(std::max(shape_.m, shape_.n), kMostBlocks))));
    map_ = {shape_, block, {}};
    map_.rows.assign(ceil_div(shape_.m, block),
                     std::string(ceil_div(shape_.n, block), FlawMap::kRight));
  }
  char& block = map_.rows[row / map_.block][column / map_.block];
  block = std::max(block, kind);
}

void Flaws::merge(const Flaws& other) {
  complete_ = complete_ && other.complete_;
  if (other.count_ == 0) return;
  first_ = count_ == 0 ? other.first_ : std::min(first_, other.first_);
  count_ += other.count_;
  unwritten_ += other.unwritten_;
  added_to_poison_ += other.added_to_poison_;
  not_finite_ += other.not_finite_;
  edge_tile_ = std::max(edge_tile_, other.edge_tile_);
  const FlawMap& theirs = other.map_;
  for (size_t i = 0; i < theirs.rows.size(); i++) {
    for (size_t j = 0; j < theirs.rows[i].size(); j++)
      mark(int64_t(i) * theirs.block, int64_t(j) * theirs.block, theirs.rows[i][j]);
  }
}

Symptom Flaws::symptom() const {
  if (count_ == 0) return Symptom::none;
  if (unwritten_ == count_) return Symptom::unwritten;
  if (added_to_poison_ == count_) return Symptom::added_to_c;
  return not_finite_ == count_ ? Symptom::not_finite : Symptom::none;
}

std::string Flaws::extent() const {
  const int64_t total = shape_.elements(kC);
  if (count_ == total)
    return total == 1 ? "the one element is" : formatted("all {} elements are", total);
  return formatted("{}{} of {} elements {}", complete_ ? "" : "at least ", count_, total,
                   count_ == 1 ? "is" : "are");
}

std::string Flaws::pattern() const {
  std::string text = extent();
  if (symptom() == Symptom::unwritten) {
    text += " unwritten";
  } else if (symptom() == Symptom::added_to_c) {
    text += " added to what C held before; C is not zeroed, so assign to it";
  } else if (symptom() == Symptom::not_finite) {
    text += " NaN or infinite";
  } else {
    text += unwritten_ > 0 ? formatted(" wrong ({} unwritten)", unwritten_) : " wrong";
  }
  const bool has_whole_tiles = edge_tile_ <= std::min({shape_.m, shape_.n, kLargestTile});
  if (complete_ && count_ > 1 && has_whole_tiles) {
    text += formatted(", all in the edge tiles, past the last whole multiple of {}", edge_tile_);
  }
  return text;
}

}  // namespace sgemm
