#include "study/other_shapes.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/format.h"
#include "harness/trial/check.h"

namespace sgemm {
namespace {

constexpr std::array<int64_t Shape::*, 3> kDimensions = {&Shape::m, &Shape::n, &Shape::k};
constexpr int64_t kRoundUnit = 128;
constexpr int64_t kLongest = 2048;
constexpr Shape kTinyShape{7, 5, 3};

Shape with_size(Shape shape, int64_t Shape::*dimension, int64_t size) {
  shape.*dimension = size;
  return shape;
}

class ShapeSurvey {
 public:
  ShapeSurvey(KernelExecutor& executor, const Trial& trial)
      : executor_(executor), trial_(trial), solver_(executor.settings()) {}

  const Coverage& coverage() const { return coverage_; }

  // Only the telling failures are listed, and not each step of a search.
  bool passes(Shape shape, bool list_failure) {
    if (squares_) shape.m = shape.k = shape.n;
    const auto holds_it = [&](const std::vector<Shape>& shapes) {
      return std::count(shapes.begin(), shapes.end(), shape) > 0;
    };
    if (holds_it(coverage_.right)) return true;
    if (holds_it(coverage_.wrong)) return false;
    // A kernel that hangs on one shape would take long over each of the rest.
    if (hangs_ > 0 && !list_failure) return false;
    const Outcome outcome =
        check_integers(executor_, trial_.with(shape, DataKind::integers), solver_);
    hangs_ += int{outcome.cause == Cause::timeout};
    if (outcome.ok() || list_failure)
      (outcome.ok() ? coverage_.right : coverage_.wrong).push_back(shape);
    return outcome.ok();
  }

  void run(const Variables& constants) {
    for (int64_t size = 1; size <= kLongest; size *= 2) sizes_.insert(size);
    for (const auto& [name, value] : constants) {
      if (value > 1 && value < kLongest) sizes_.insert(value);
    }
    run_family();
    // Some kernels are written for square matrices alone.
    squares_ = coverage_.right.empty() && hangs_ == 0;
    if (squares_) run_family();
  }

 private:
  void run_family() {
    const std::optional<int64_t> unit = find_round_unit();
    if (hangs_ > 0) return;
    const bool ragged = passes({130, 293, 237}, true);
    const bool tiny = passes(kTinyShape, true);
    passes({136, 72, 200}, true);  // whole vectors, in tiles that are not whole
    if (!unit && !tiny) return;
    Shape thin = kTinyShape;
    for (const auto dimension : kDimensions) {
      if (!unit || ragged) break;
      const int64_t multiple = find_least_multiple(dimension, *unit);
      if (!tiny) thin.*dimension = multiple;
    }
    for (const auto dimension : kDimensions) find_greatest_length(dimension, thin, tiny);
  }

  // A number whose multiples the kernel is right on.
  std::optional<int64_t> find_round_unit() {
    constexpr int64_t kLargestUnit = 400;
    if (passes({kRoundUnit, 3 * kRoundUnit, 5 * kRoundUnit}, true)) return kRoundUnit;
    std::set<int64_t> units = {2 * kRoundUnit};
    for (const int64_t size : sizes_) {
      if (size % 2 == 0 && std::lcm(size, 32) <= kLargestUnit) units.insert(std::lcm(size, 32));
    }
    for (auto unit = units.rbegin(); unit != units.rend(); ++unit) {
      if (passes({2 * *unit, *unit, *unit}, false)) return *unit;
    }
    return std::nullopt;
  }

  // Tries odd multiples that span several tiles, with the other two sizes round.
  int64_t find_least_multiple(int64_t Shape::*dimension, int64_t unit) {
    for (const int64_t step : sizes_) {
      if (step >= unit) break;
      const int64_t size = step * ((unit / step + 1) | 1);
      if (unit % step == 0 && passes(with_size({unit, unit, unit}, dimension, size), false))
        return step;
    }
    return unit;
  }

  // A constant may be the capacity of an array, which a smaller value would cut.
  void find_greatest_length(int64_t Shape::*dimension, const Shape& thin, bool any_length) {
    constexpr int64_t kLongestSquare = 512;
    const int64_t step = any_length ? 1 : thin.*dimension;
    for (auto size = sizes_.rbegin(); size != sizes_.rend() && *size > thin.*dimension; ++size) {
      if (squares_ && *size > kLongestSquare) continue;
      if (passes(with_size(thin, dimension, *size / step * step), false)) return;
    }
  }

  KernelExecutor& executor_;
  const Trial& trial_;
  ReferenceSolver solver_;
  std::set<int64_t> sizes_;
  bool squares_ = false;
  int hangs_ = 0;
  Coverage coverage_;
};

}  // namespace

Coverage survey_shapes(KernelExecutor& executor, const Trial& trial, const Variables& constants) {
  ShapeSurvey survey(executor, trial);
  survey.run(constants);
  return survey.coverage();
}

Coverage repeat_survey(KernelExecutor& executor, const Trial& trial, const Coverage& other) {
  ShapeSurvey survey(executor, trial);
  for (const auto* shapes : {&other.right, &other.wrong}) {
    for (const Shape& shape : *shapes) survey.passes(shape, true);
  }
  return survey.coverage();
}

std::string on_other_shape(const Shape& shape, const std::string& message) {
  return formatted("at {}, where the original is right: {}", to_string(shape), message);
}

}  // namespace sgemm
