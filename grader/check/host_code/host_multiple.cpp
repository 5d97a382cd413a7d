#include "check/host_code/host_multiple.h"

#include <algorithm>
#include <numeric>

#include "check/checker.h"
#include "harness/trial/check.h"

namespace sgemm::grader {
namespace {

constexpr int64_t kLargestMultiple = 256;

int64_t odd_factor_of(const std::vector<int64_t>& local) {
  int64_t factor = 1;
  for (const int64_t size : local)
    factor = std::lcm(factor, std::clamp<int64_t>(size, 1, kLargestMultiple));
  while (factor % 2 == 0) factor /= 2;
  return factor;
}

}  // namespace

int64_t host_multiple(HostExecutor& executor, ReferenceSolver& solver, const Record& record) {
  const auto fails_on_multiple_of = [&](int64_t side) {
    return std::ranges::any_of(record.shapes, [&](const Outcome& shape) {
      return !shape.ok() && unit_of(shape.shape) % side == 0;
    });
  };
  std::vector<int64_t> sides;
  const int64_t odd = odd_factor_of(record.launch.local);
  for (int64_t side = odd == 1 ? 2 : odd; side <= kLargestMultiple; side *= 2)
    sides.push_back(side);
  if (sides.empty() || fails_on_multiple_of(sides.back()) ||
      std::ranges::none_of(record.shapes, &Outcome::misbehaved))
    return 1;

  const auto status_on = [&](const Shape& shape) {
    return check_integers(executor, executor.trial(unseen_inputs(shape)), solver).status();
  };
  // Code that fails only on small shapes would be right from some side on too.
  constexpr Shape kRagged{263, 269, 131};
  if (const Status status = status_on(kRagged); status == Status::ok || status == Status::timeout)
    return 1;
  for (const int64_t side : sides) {
    const Status status = status_on({side, 3 * side, 5 * side});
    if (status == Status::timeout) break;
    if (status == Status::ok) return fails_on_multiple_of(side) ? 1 : side;
  }
  return 1;
}

}  // namespace sgemm::grader
