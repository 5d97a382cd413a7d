#include "harness/trial/padding.h"

#include <numeric>

#include "base/format.h"
#include "harness/trial/check.h"

namespace sgemm {

std::vector<std::string> infer_pad(KernelExecutor& executor, const Launch& launch) {
  ReferenceSolver solver(executor.settings());
  const auto is_right = [&](const Shape& shape) {
    return check_integers(executor, executor.trial({shape}, launch), solver).ok();
  };
  const int64_t unit = unit_of(probe_shapes(executor.planner().clues(), {1, 1, 1}, false).front());
  // `unit` plus a divisor of it is a multiple of no larger divisor.
  const auto least = [&](const std::function<Shape(int64_t)>& shape_with) {
    int64_t multiple = unit;
    for (const int64_t factor : {7, 5, 3, 2}) {
      while (multiple % factor == 0 && is_right(shape_with(unit + multiple / factor)))
        multiple /= factor;
    }
    return multiple;
  };
  if (takes_one_size(launch.arguments) && !is_right({unit, 2 * unit, 3 * unit})) {
    return for_each_size({formatted("round_up(max(M, max(N, K)), {})", least([](int64_t size) {
                                      return Shape{size, size, size};
                                    }))});
  }
  Shape multiples{least([&](int64_t m) {
                    return Shape{m, unit, unit};
                  }),
                  least([&](int64_t n) {
                    return Shape{unit, n, unit};
                  }),
                  least([&](int64_t k) {
                    return Shape{unit, unit, k};
                  })};
  // Only guard pages show a read past an edge whose value is not used. Without them, a kernel that
  // lacks one edge's tests is taken to lack all.
  const int64_t common = std::lcm(multiples.m, std::lcm(multiples.n, multiples.k));
  if (!executor.has_guard_pages()) multiples = {common, common, common};
  // Two edges together may be wrong where each alone is right.
  if (!is_right({unit + multiples.m, unit + multiples.n, unit + multiples.k}))
    multiples = {unit, unit, unit};
  return {std::to_string(multiples.m), std::to_string(multiples.n), std::to_string(multiples.k)};
}

}  // namespace sgemm
