#include "study/other_shapes.h"

#include <set>

#include "core/format.h"
#include "trial/reference.h"

namespace sgemm {
namespace {

// Returns whether the matrices were aligned.
bool check_against(GuardedEnd end, Row& row, const Shape& shape) {
  const Operands operands({shape, DataKind::integers}, end);
  row.run_checked(operands, judge_on_host(operands, DataKind::integers), {.finite_poison = true});
  row.unload();
  return operands.aligned();
}

Coverage survey(Row& row, const Variables& constants, const DeviceInfo& device, bool squares) {
  constexpr int64_t kLargestUnit = 128;
  std::set<int64_t, std::greater<>> units = {64, 32, 16};
  for (const auto& [name, value] : constants) {
    if (value > 2 && value < kLargestUnit) units.insert(value);
  }
  units.erase(8);

  Coverage coverage;
  bool hangs = false;
  const auto try_shape = [&](Shape shape) {
    if (hangs) return;
    if (squares) shape.m = shape.k = shape.n;
    row.pardon();
    check_on(row, shape, device);
    hangs = row.outcome().status == Status::timeout;
    (row.ok() ? coverage.right : coverage.wrong).push_back(shape);
  };
  const auto odd_multiples = [](int64_t unit) { return Shape{unit, 3 * unit, 5 * unit}; };
  for (const Shape& shape :
       {odd_multiples(kLargestUnit), Shape{130, 293, 237}, Shape{7, 5, 3}, Shape{136, 72, 200}})
    try_shape(shape);
  // For a kernel with no test of the edges, what matters is which multiples it needs.
  if (!coverage.wrong.empty()) {
    for (const int64_t unit : units) try_shape(odd_multiples(unit));
  }
  return coverage;
}

}  // namespace

void check_on(Row& row, const Shape& shape, const DeviceInfo& device) {
  const bool aligned = check_against(GuardedEnd::end, row, shape);
  if (aligned || device.kind != DeviceKind::cpu || row.outcome().status != Status::crash) return;
  // A kernel has the right to expect aligned buffers.
  row.pardon();
  check_against(GuardedEnd::start, row, shape);
}

Coverage survey_shapes(Row& row, const Variables& constants, const DeviceInfo& device) {
  Coverage coverage = survey(row, constants, device, false);
  if (!coverage.right.empty() || row.outcome().status == Status::timeout) return coverage;
  // Some kernels are written for square matrices alone.
  const Coverage squares = survey(row, constants, device, true);
  coverage.right = squares.right;
  coverage.wrong.insert(coverage.wrong.end(), squares.wrong.begin(), squares.wrong.end());
  return coverage;
}

std::string on_other_shape(const Shape& shape, const std::string& message) {
  return formatted("at {}, where the original is right: {}", to_string(shape), message);
}

}  // namespace sgemm
