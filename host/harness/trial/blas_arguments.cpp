#include "harness/trial/blas_arguments.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

// Products and sums of these and small integers are exact, in any order.
constexpr float kOtherAlpha = -0.5F;
constexpr float kOtherBeta = 2.5F;
// Unequal, and whole vectors, so that rows are as aligned as they were.
constexpr std::array<int64_t, 3> kPaddings = {16, 32, 48};
constexpr std::array<const char*, 3> kLeadingNames = {"lda", "ldb", "ldc"};

// Each argument that the kernel takes alone, since it may have a path for each, and then all.
std::vector<BlasArguments> arguments_to_try(const Launch& launch) {
  std::vector<BlasArguments> tries;
  BlasArguments all;
  if (launch.passes("alpha")) tries.push_back({.alpha = all.alpha = kOtherAlpha});
  if (launch.passes("beta")) tries.push_back({.beta = all.beta = kOtherBeta});
  for (const Matrix matrix : kMatrices) {
    if (launch.passes(kLeadingNames.at(matrix)))
      tries.emplace_back().gaps.at(matrix) = all.gaps.at(matrix) = kPaddings.at(matrix);
  }
  if (tries.size() > 1) tries.push_back(all);
  return tries;
}

// Its matrices have room for any of the padded ones.
Shape with_room(const Shape& shape) {
  return {shape.m + kPaddings.back(), shape.n + kPaddings.back(), shape.k + kPaddings.back()};
}

// The worker takes the matrices for dense ones of a larger shape. They are laid out here.
class ArgumentCheck {
 public:
  ArgumentCheck(Runner& runner, const Launch& launch, const Variables& constants,
                const Shape& shape, double seconds)
      : runner_(runner),
        launch_(launch),
        constants_(constants),
        shape_(shape),
        seconds_(seconds),
        operands_({with_room(shape), DataKind::integers}, GuardedEnd::start) {
    for (const Matrix matrix : kMatrices) {
      before_.at(matrix).resize(shape.elements(matrix));
      generate(before_.at(matrix), DataKind::integers, 1, matrix, shape);
    }
    call({});
    for (int64_t i = 0; i < shape.elements(kC); i++) product_.push_back(c_at(i, {}));
  }

  // Its message does not name the arguments.
  Outcome check(const BlasArguments& given, std::optional<Tolerance> tolerance) {
    if (Outcome ran = after_step({}, [&] { call(given); }); !ran.ok()) return ran;
    for (int64_t i = 0; i < shape_.elements(kC); i++) {
      const float expected = given.alpha * product_[i] + given.beta * before_[kC][i];
      const float actual = c_at(i, given);
      if (std::abs(actual - expected) <= (tolerance ? tolerance->allowance(expected) : 0)) continue;
      return failed({}, Cause::wrong_result,
                    formatted("{} is {} and should be {}; C must become alpha * A * B + beta * C, "
                              "with each matrix indexed by its leading dimension",
                              element_name(shape_, kC, i), actual, expected));
    }
    const int64_t stride = leading(kC, given);
    const int64_t length = leading(kC, {});
    // A write past the last line is the plain call's fault too, and the other checks report it.
    for (int64_t i = 0; i < shape_.elements(kC) / length * stride; i++) {
      if (i % stride >= length && !same_bits(operands_.c()[i], kRedZoneFiller))
        return failed({.values_right = true}, Cause::overrun,
                      formatted("the kernel wrote to C[{}], which is padding", i));
    }
    return {};
  }

  std::string spell(const BlasArguments& given) const {
    std::vector<std::string> parts;
    if (given.alpha != 1) parts.push_back(formatted("alpha = {}", given.alpha));
    if (given.beta != 0) parts.push_back(formatted("beta = {}", given.beta));
    for (const Matrix matrix : kMatrices) {
      if (given.gaps.at(matrix) > 0)
        parts.push_back(formatted("{} = {} (not {})", kLeadingNames.at(matrix),
                                  leading(matrix, given), leading(matrix, {})));
    }
    return join(parts, ", ");
  }

 private:
  int64_t leading(Matrix matrix, const BlasArguments& given) const {
    return (launch_.by_columns.at(matrix) ? shape_.rows(matrix) : shape_.columns(matrix)) +
           given.gaps.at(matrix);
  }

  // Of the element that a dense row-major matrix has at `index`.
  int64_t place(Matrix matrix, int64_t index, const BlasArguments& given) const {
    const int64_t row = index / shape_.columns(matrix);
    const int64_t column = index % shape_.columns(matrix);
    const int64_t stride = leading(matrix, given);
    return launch_.by_columns.at(matrix) ? column * stride + row : row * stride + column;
  }

  float c_at(int64_t index, const BlasArguments& given) const {
    return operands_.c()[place(kC, index, given)];
  }

  BoundLaunch bind(const BlasArguments& given) const {
    BoundLaunch bound = bind_launch(launch_, constants_, shape_, given);
    bound.by_columns = {};
    return bound;
  }

  void call(const BlasArguments& given) {
    for (const Matrix matrix : kMatrices) {
      const std::span<float> values = operands_.values(matrix);
      std::ranges::fill(values, kRedZoneFiller);
      for (int64_t i = 0; i < shape_.elements(matrix); i++)
        values[place(matrix, i, given)] = before_.at(matrix)[i];
    }
    try {
      runner_.run(operands_, {.launch = bind(given), .keeps_c = true}, seconds_);
    } catch (const KernelFault&) {
      runner_.unload(false);
      throw;
    }
    runner_.unload(false);
  }

  Runner& runner_;
  const Launch& launch_;
  const Variables& constants_;
  Shape shape_;
  double seconds_;
  Operands operands_;
  std::array<std::vector<float>, 3> before_;  // dense and row-major
  std::vector<float> product_;
};

}  // namespace

Outcome check_other_arguments(Runner& runner, const Launch& launch, const Variables& constants,
                              const Shape& shape, double seconds,
                              std::optional<Tolerance> tolerance) {
  const std::vector<BlasArguments> tries = arguments_to_try(launch);
  if (tries.empty()) return {};
  // It takes memory of its own, and up to seven calls.
  constexpr int64_t kLongSide = 1024;
  Shape one = shrink(shape, kLongSide);
  one.batch = 1;
  std::optional<ArgumentCheck> check;
  const Outcome plain =
      after_step({}, [&] { check.emplace(runner, launch, constants, one, seconds); });
  if (!plain.ok())
    return failed({}, plain.cause, formatted("on {}, {}", to_string(one), plain.message));
  for (const BlasArguments& given : tries) {
    if (const Outcome found = check->check(given, tolerance); !found.ok())
      return failed(found, found.cause,
                    formatted("with {}, {}", check->spell(given), found.message));
  }
  return {};
}

}  // namespace sgemm
