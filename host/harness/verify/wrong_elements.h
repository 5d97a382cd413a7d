#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/verify/inputs.h"

namespace sgemm {

struct Cell {
  int64_t row = 0;
  int64_t column = 0;
};

// A sample of the finite, wrong elements of a product of whole numbers, against which hypotheses
// are tested. The matrices must outlive it.
class WrongElements {
 public:
  struct Element {
    Cell cell;
    double stored = 0;
    double right = 0;
  };
  // Where the kernel looks for an element of A or B, as an index into the buffer that it was given;
  // none if it takes zero.
  using Lookup = std::function<std::optional<int64_t>(Cell)>;

  WrongElements(const Inputs& inputs, const std::array<bool, 3>& by_columns,
                std::span<const float> c, float poison);

  const Inputs& inputs() const { return inputs_; }
  const std::vector<Element>& elements() const { return elements_; }
  // Whether many others are unwritten or not finite.
  bool has_holes() const { return has_holes_; }
  double stored(Cell cell) const { return c_[cell.row * inputs_.shape.n + cell.column]; }

  // The distance between a matrix's lines, as the kernel was given it.
  int64_t stride(Matrix matrix) const;
  int64_t index(Matrix matrix, Cell cell, int64_t stride) const;
  Lookup with_stride(Matrix matrix, int64_t stride) const;

  // Whether the test holds for nearly all. It gives none for an element of which it cannot tell.
  bool nearly_all(const std::function<std::optional<bool>(const Element&)>& test) const;
  // Whether each holds the right value of the element that `source` gives.
  bool hold_values_of(const std::function<Cell(Cell)>& source) const;
  // Whether they are what a kernel would get that looks A and B up so.
  bool come_of_reading(const Lookup& a, const Lookup& b) const;
  // The same for a kernel that stores right values with this stride.
  bool come_of_storing(int64_t stride, bool transposed) const;

 private:
  std::optional<double> right_value(Cell cell) const;
  std::optional<double> read(Matrix matrix, std::optional<int64_t> index) const;

  Inputs inputs_;
  std::array<bool, 3> by_columns_;
  std::span<const float> c_;
  std::vector<Element> elements_;
  bool has_holes_ = false;
};

}  // namespace sgemm
