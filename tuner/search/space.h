#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "engine/manifest/expression.h"

namespace sgemm {

// A parameter, and the values that it may take.
struct Axis {
  std::string name;
  std::vector<int64_t> values;  // ascending
  // A recorded space may have values that are not whole numbers. These are then their JSON, and
  // `values` counts from 0.
  std::vector<std::string> spellings;
  bool ordered = true;

  std::string spell(int64_t value) const {
    return spellings.empty() ? std::to_string(value) : spellings.at(value);
  }
};

// A configuration: for each axis, the index of its value.
using Point = std::vector<int>;

// The same numbers for a seed with any standard library, which its distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}
  size_t below(size_t count) { return engine_() % count; }

 private:
  std::mt19937_64 engine_;
};

// The configurations that a search may try. Only a small space is listed.
class Space {
 public:
  // The points at which every constraint holds. Constraints may name axes and `fixed` variables;
  // one that has no value at a point, as with a division by zero, does not hold there.
  Space(std::vector<Axis> axes, const std::vector<std::string>& constraints, Variables fixed);
  // Just these points.
  Space(std::vector<Axis> axes, std::vector<Point> points);

  const std::vector<Axis>& axes() const { return axes_; }
  // All the points in order, or null if they are too many.
  const std::vector<Point>* listing() const { return listing_ ? &*listing_ : nullptr; }
  // Constraints aside.
  double combinations() const;

  bool allows(const Point& point) const;
  // Empty if a bounded effort finds no point.
  std::optional<Point> sample(Random& random) const;
  // The point that follows `point` in order, or with none the first. Empty at the end. Throws
  // InputError if the constraints hide the next point behind 20 million others.
  std::optional<Point> after(const std::optional<Point>& point) const;

  Variables values_at(const Point& point) const;
  // Empty unless the parameters are exactly those of an allowed point.
  std::optional<Point> locate(const Variables& parameters) const;

 private:
  bool holds_at(size_t axis, const Point& point, Variables& variables) const;
  bool advance(Point& point, bool from_start, int64_t& effort) const;
  bool complete_at_random(Point& point, size_t axis, Variables& variables, Random& random,
                          int64_t& effort) const;

  std::vector<Axis> axes_;
  Variables fixed_;
  std::vector<std::vector<Expression>> constraints_;  // by the last axis that each one names
  std::optional<std::vector<Point>> listing_;
};

}  // namespace sgemm
