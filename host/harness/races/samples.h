#pragma once

#include <vector>

#include "harness/launch/size_conditions.h"

namespace sgemm {

// Small shapes that can stand for large ones in a simulation of a launch. Each takes the same path
// through the kernel as the shape that it stands for.
class Samples {
 public:
  Samples(std::string_view source, const Launch& launch, const Variables& constants);

  // One work-group's share of the product, in one step along K.
  const Shape& tile() const { return tile_; }
  bool is_multiple(const Shape& shape) const;
  // Up to whole tiles, and to two steps at least.
  Shape rounded_up(const Shape& shape) const;
  // Up to multiples of every tile that the kernel may have, though its launch shows none of them.
  Shape rounded_far_up(const Shape& shape) const;

  // With the shape's own remainders, and smallest first. The last is the shape itself.
  std::vector<Shape> like(const Shape& shape) const;
  // With every edge that the shape's path allows. Most shapes get the same one.
  Shape with_all_edges(const Shape& shape) const;

  // The multiply-adds of all its tiles.
  double work_of(const Shape& sample) const;
  // Whether it is worth simulating more than the first and the last work-group.
  bool is_small(const Shape& sample) const;

 private:
  using Sizes = std::array<std::vector<int64_t>, 3>;

  Sizes sizes_like(const Shape& shape) const;
  Shape first_on_path(const Sizes& sizes, const Shape& shape) const;

  SizeConditions conditions_;
  int64_t unit_;  // a multiple of every tile that the kernel may have
  Shape tile_;
  bool returns_early_;
};

}  // namespace sgemm
