#include "search/space.h"

#include <algorithm>

#include "base/error.h"
#include "harness/source/constants.h"

namespace sgemm {

Space::Space(std::vector<Axis> axes, const std::vector<std::string>& constraints, Variables fixed)
    : axes_(std::move(axes)), fixed_(std::move(fixed)), constraints_(axes_.size()) {
  for (const std::string& text : constraints) {
    size_t named = axes_.size();
    while (named > 0 && !mentions(text, axes_[named - 1].name)) named--;
    if (named > 0) {
      constraints_[named - 1].emplace_back(text);
    } else if (!Expression(text).holds(fixed_)) {
      listing_.emplace();
      return;
    }
  }
  constexpr size_t kMostListed = 20'000;
  int64_t effort = 200'000;
  std::vector<Point> points;
  Point point(axes_.size());
  while (points.size() <= kMostListed && advance(point, points.empty(), effort))
    points.push_back(point);
  if (effort > 0 && points.size() <= kMostListed) listing_ = std::move(points);
}

Space::Space(std::vector<Axis> axes, std::vector<Point> points) : axes_(std::move(axes)) {
  std::ranges::sort(points);
  listing_ = std::move(points);
}

double Space::combinations() const {
  double product = 1;
  for (const Axis& axis : axes_) product *= double(axis.values.size());
  return product;
}

// Sets the axis's variable, and tests the constraints that this completes.
bool Space::holds_at(size_t axis, const Point& point, Variables& variables) const {
  variables[axes_[axis].name] = axes_[axis].values[point[axis]];
  return std::ranges::all_of(constraints_[axis], [&](const Expression& constraint) {
    return constraint.holds(variables);
  });
}

bool Space::allows(const Point& point) const {
  if (listing_) return std::binary_search(listing_->begin(), listing_->end(), point);
  Variables variables = fixed_;
  for (size_t axis = 0; axis < axes_.size(); axis++) {
    if (!holds_at(axis, point, variables)) return false;
  }
  return true;
}

// An odometer that skips all the points behind a broken constraint at once.
bool Space::advance(Point& point, bool from_start, int64_t& effort) const {
  if (axes_.empty()) return from_start;
  Variables variables = values_at(point);
  variables.insert(fixed_.begin(), fixed_.end());
  size_t axis = from_start ? 0 : axes_.size() - 1;
  if (!from_start) point[axis]++;
  while (--effort > 0) {
    if (point[axis] == std::ssize(axes_[axis].values)) {
      if (axis == 0) return false;
      point[axis] = 0;
      point[--axis]++;
    } else if (!holds_at(axis, point, variables)) {
      point[axis]++;
    } else if (++axis == axes_.size()) {
      return true;
    }
  }
  return false;
}

std::optional<Point> Space::after(const std::optional<Point>& point) const {
  if (listing_) {
    const auto next =
        point ? std::upper_bound(listing_->begin(), listing_->end(), *point) : listing_->begin();
    return next == listing_->end() ? std::nullopt : std::optional(*next);
  }
  int64_t effort = 20'000'000;
  Point next = point.value_or(Point(axes_.size()));
  if (advance(next, !point, effort)) return next;
  if (effort > 0) return std::nullopt;
  throw InputError(
      "20 million configurations in a row break a constraint; loosen the constraints, or give "
      "fewer values");
}

bool Space::complete_at_random(Point& point, size_t axis, Variables& variables, Random& random,
                               int64_t& effort) const {
  if (axis == axes_.size()) return true;
  const size_t count = axes_[axis].values.size();
  const size_t first = random.below(count);
  for (size_t i = 0; i < count && --effort > 0; i++) {
    point[axis] = int((first + i) % count);
    if (holds_at(axis, point, variables) &&
        complete_at_random(point, axis + 1, variables, random, effort))
      return true;
  }
  return false;
}

std::optional<Point> Space::sample(Random& random) const {
  if (listing_ && listing_->empty()) return std::nullopt;
  if (listing_) return (*listing_)[random.below(listing_->size())];
  // Plain draws are uniform. Where the constraints turn nearly all down, backtracking is not, but
  // it finds a point.
  constexpr int kDraws = 30;
  Point point(axes_.size());
  for (int draw = 0; draw < kDraws; draw++) {
    for (size_t i = 0; i < point.size(); i++) point[i] = int(random.below(axes_[i].values.size()));
    if (allows(point)) return point;
  }
  Variables variables = fixed_;
  int64_t effort = 3000;
  return complete_at_random(point, 0, variables, random, effort) ? std::optional(point)
                                                                 : std::nullopt;
}

Variables Space::values_at(const Point& point) const {
  Variables values;
  for (size_t i = 0; i < axes_.size(); i++) values[axes_[i].name] = axes_[i].values[point[i]];
  return values;
}

std::optional<Point> Space::locate(const Variables& parameters) const {
  if (parameters.size() != axes_.size()) return std::nullopt;
  Point point;
  for (const Axis& axis : axes_) {
    const auto given = parameters.find(axis.name);
    if (given == parameters.end()) return std::nullopt;
    const auto found = std::ranges::find(axis.values, given->second);
    if (found == axis.values.end()) return std::nullopt;
    point.push_back(int(found - axis.values.begin()));
  }
  return allows(point) ? std::optional(point) : std::nullopt;
}

}  // namespace sgemm
