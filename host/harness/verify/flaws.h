#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/shape.h"

namespace sgemm {

// Where C is wrong, on a coarse grid of square blocks.
struct FlawMap {
  static constexpr char kRight = '.';
  static constexpr char kUnwritten = 'u';
  static constexpr char kNotFinite = 'n';
  static constexpr char kWrong = 'x';

  Shape shape;
  int64_t block = 1;              // the elements along a block's side
  std::vector<std::string> rows;  // a character for each block; none if nothing is wrong
  std::string example;  // one element worked out, in lines of text, if nearly all are wrong
};

// What all the bad elements have in common, or what the wrong calls do.
enum class Symptom {
  none,
  unwritten,
  added_to_c,
  not_finite,
  imprecise,
  depends_on_c,    // it is right with one poison in C, and not with the other
  blas_arguments,  // it is right only for alpha = 1, beta = 0 and dense matrices
  bad_work_group,  // host code went on after the driver had refused its size
};

// A tally of the bad elements of C, kept in constant memory, from which their pattern is told.
class Flaws {
 public:
  Flaws(const Shape& shape, float poison) : shape_(shape), poison_(poison) {}

  void add(int64_t index, float actual, float expected);
  void merge(const Flaws& other);
  // Some elements were passed over, so the count is a lower bound.
  void mark_incomplete() { complete_ = false; }

  int64_t count() const { return count_; }
  int64_t first() const { return first_; }

  Symptom symptom() const;
  const FlawMap& map() const { return map_; }
  // "40 of 1200 elements are wrong, all in the edge tiles ..."
  std::string pattern() const;

 private:
  std::string extent() const;
  void mark(int64_t row, int64_t column, char kind);

  Shape shape_;
  float poison_;
  int64_t count_ = 0;
  int64_t first_ = 0;
  int64_t unwritten_ = 0;
  int64_t added_to_poison_ = 0;
  int64_t not_finite_ = 0;
  int64_t edge_tile_ = 2;  // the smallest power of two whose partial tiles hold every bad element
  bool complete_ = true;
  FlawMap map_;
};

}  // namespace sgemm
