#include "harness/verify/wrong_elements.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "harness/verify/data.h"
#include "harness/verify/poison.h"

namespace sgemm {

WrongElements::WrongElements(const Inputs& inputs, const std::array<bool, 3>& by_columns,
                             std::span<const float> c, float poison)
    : inputs_(inputs), by_columns_(by_columns), c_(c) {
  constexpr uint64_t kMostDraws = 600;
  constexpr size_t kMostKept = 64;
  const Shape& shape = inputs.shape;
  std::set<int64_t> drawn;
  size_t holes = 0;
  for (uint64_t draw = 0; draw < kMostDraws && elements_.size() < kMostKept; draw++) {
    const auto at = int64_t(scramble(draw) % uint64_t(shape.m * shape.n));
    if (!drawn.insert(at).second) continue;
    if (same_bits(c[at], poison) || !std::isfinite(c[at])) {
      holes++;
    } else if (const double right = exact_element(inputs, at).value; c[at] != right) {
      elements_.push_back({{at / shape.n, at % shape.n}, c[at], right});
    }
  }
  has_holes_ = holes * 20 > drawn.size();
}

int64_t WrongElements::stride(Matrix matrix) const {
  return by_columns_[matrix] ? inputs_.shape.rows(matrix) : inputs_.shape.columns(matrix);
}

int64_t WrongElements::index(Matrix matrix, Cell cell, int64_t stride) const {
  return by_columns_[matrix] ? cell.column * stride + cell.row : cell.row * stride + cell.column;
}

WrongElements::Lookup WrongElements::with_stride(Matrix matrix, int64_t stride) const {
  return [this, matrix, stride](Cell cell) { return index(matrix, cell, stride); };
}

std::optional<double> WrongElements::right_value(Cell cell) const {
  const Shape& shape = inputs_.shape;
  if (cell.row >= shape.m || cell.column >= shape.n) return std::nullopt;
  return exact_element(inputs_, cell.row * shape.n + cell.column).value;
}

// None past the end, where nobody knows what the kernel got.
std::optional<double> WrongElements::read(Matrix matrix, std::optional<int64_t> index) const {
  if (!index) return 0;
  const int64_t rows = inputs_.shape.rows(matrix);
  const int64_t columns = inputs_.shape.columns(matrix);
  if (*index >= rows * columns) return std::nullopt;
  const std::span<const float> values = matrix == kA ? inputs_.a : inputs_.b;
  return values[by_columns_[matrix] ? *index % rows * columns + *index / rows : *index];
}

// A wrong hypothesis hits an element about once in ten tries at the very most, so ten hits are no
// chance. A few misses are let pass, as the edges may have faults of their own.
bool WrongElements::nearly_all(
    const std::function<std::optional<bool>(const Element&)>& test) const {
  constexpr int kLeastHits = 10;
  int hits = 0;
  int misses = 0;
  for (const Element& element : elements_) {
    if (const std::optional<bool> holds = test(element)) (*holds ? hits : misses)++;
    if (misses > 1 + hits / 16) return false;
  }
  return hits >= kLeastHits;
}

bool WrongElements::hold_values_of(const std::function<Cell(Cell)>& source) const {
  return nearly_all([&](const Element& element) -> std::optional<bool> {
    const std::optional<double> value = right_value(source(element.cell));
    if (!value) return std::nullopt;
    return *value == element.stored;
  });
}

bool WrongElements::come_of_reading(const Lookup& a, const Lookup& b) const {
  return nearly_all([&](const Element& element) -> std::optional<bool> {
    double sum = 0;
    // From the end, where a read outside the matrix shows soonest.
    for (int64_t k = inputs_.shape.k - 1; k >= 0; k--) {
      const std::optional<double> left = read(kA, a({element.cell.row, k}));
      const std::optional<double> right = read(kB, b({k, element.cell.column}));
      if (!left || !right) return std::nullopt;
      sum += *left * *right;
    }
    return sum == element.stored;
  });
}

// With too short a stride several elements land on one place, and any of them may stay.
bool WrongElements::come_of_storing(int64_t stride, bool transposed) const {
  constexpr int64_t kMostRivals = 8;
  const bool lines_are_columns = by_columns_[kC] != transposed;
  const int64_t length = lines_are_columns ? inputs_.shape.m : inputs_.shape.n;
  if (length > kMostRivals * stride) return false;
  return nearly_all([&](const Element& element) {
    const int64_t at = index(kC, element.cell, this->stride(kC));
    for (int64_t line = at / stride; line >= 0 && at - line * stride < length; line--) {
      const int64_t along = at - line * stride;
      if (right_value(lines_are_columns ? Cell{along, line} : Cell{line, along}) == element.stored)
        return true;
    }
    return false;
  });
}

}  // namespace sgemm
