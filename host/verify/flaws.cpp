#include "verify/flaws.h"

#include <algorithm>
#include <cmath>

#include "core/format.h"
#include "core/poison.h"

namespace sgemm {
namespace {

constexpr int64_t kLargestTile = 256;

}  // namespace

void Flaws::add(int64_t index, float actual, float expected) {
  first_ = count_++ == 0 ? index : std::min(first_, index);
  if (same_bits(actual, poison_)) unwritten_++;
  if (!std::isfinite(actual)) not_finite_++;
  if (actual == expected + poison_) added_to_poison_++;
  if (edge_tile_ > kLargestTile) return;
  const int64_t row = index / shape_.n % shape_.m;
  const int64_t column = index % shape_.n;
  while (edge_tile_ <= kLargestTile && row < (shape_.m & -edge_tile_) &&
         column < (shape_.n & -edge_tile_)) {
    edge_tile_ *= 2;
  }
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
  if (unwritten_ == count_) {
    text += " unwritten";
  } else if (added_to_poison_ == count_) {
    text += " added to what C held before; C is not zeroed, so assign to it";
  } else if (not_finite_ == count_) {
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
