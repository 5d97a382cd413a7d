#include "harness/verify/judge.h"

#include <limits>
#include <mutex>

#include "base/error.h"
#include "base/format.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

constexpr double kRoundoff = 0x1p-24;
constexpr double kLargestFloat = std::numeric_limits<float>::max();
// Devices may flush results below this to zero, which loses as much in each term.
constexpr double kSmallestFloat = std::numeric_limits<float>::min();

std::string worked_example(const Inputs& inputs, int64_t index, float stored, float poison) {
  constexpr int64_t kTermsShown = 4;
  const Shape& shape = inputs.shape;
  const int64_t line = index / shape.n;
  const int64_t column = index % shape.n;
  const auto factor = [](float value) {
    return value < 0 ? formatted("({:.4g})", value) : formatted("{:.4g}", value);
  };
  std::vector<std::string> of_a;
  std::vector<std::string> of_b;
  std::vector<std::string> terms;
  for (int64_t k = 0; k < std::min(shape.k, kTermsShown); k++) {
    const float a = inputs.a_row(line)[k];
    const float b = inputs.b_matrix(line)[k * shape.n + column];
    of_a.push_back(formatted("{:.4g}", a));
    of_b.push_back(formatted("{:.4g}", b));
    terms.push_back(factor(a) + " * " + factor(b));
  }
  if (shape.k > kTermsShown) {
    for (auto* list : {&of_a, &of_b, &terms}) list->emplace_back("...");
  }
  return formatted("Row {} of A is {}\nColumn {} of B is {}\n{} should be {} = {} ({})\n{}",
                   line % shape.m, join(of_a, ", "), column, join(of_b, ", "),
                   element_name(shape, kC, index), join(terms, " + "),
                   float(exact_element(inputs, index).value), counted(shape.k, "term"),
                   same_bits(stored, poison) ? "The kernel stored nothing there"
                                             : formatted("The kernel stored {}", stored));
}

}  // namespace

Judge::Judge(const Inputs& inputs, DataKind kind, std::vector<float> baseline,
             std::optional<Tolerance> given)
    : inputs_(inputs),
      kind_(kind),
      baseline_(std::move(baseline)),
      given_(given),
      sketch_(inputs),
      norm_(sketch_.norm(baseline_)),
      tolerance_(kind == DataKind::integers ? 0 : double(inputs.shape.k + 16) * kRoundoff) {
  if (kind != DataKind::integers) measure_inputs();
  if (kind != DataKind::file) return;
  for (int64_t index = 0; index < std::ssize(baseline_); index++) {
    if (!(largest_magnitude(index) < kLargestFloat) &&
        exact_element(inputs, index).magnitude >= kLargestFloat) {
      throw InputError(formatted(
          "the sum for {} could overflow FP32, so no result could be checked; scale A or B down",
          element_name(inputs.shape, kC, index)));
    }
  }
}

void Judge::measure_inputs() {
  const Shape& shape = inputs_.shape;
  a_norms_.resize(inputs_.lines());
  parallel_ranges(inputs_.lines(), shape.k, [&](int64_t first, int64_t last) {
    for (int64_t line = first; line < last; line++) {
      double squares = 0;
      for (const double a : std::span(inputs_.a_row(line), shape.k)) squares += a * a;
      a_norms_[line] = float(std::sqrt(squares));
    }
  });
  b_norms_.resize(shape.batch * shape.n);
  for (int64_t product = 0; product < shape.batch; product++) {
    const float* b = inputs_.b_matrix(product * shape.m);
    parallel_ranges(shape.n, shape.k, [&](int64_t first, int64_t last) {
      std::vector<double> squares(last - first);
      for (int64_t k = 0; k < shape.k; k++) {
        for (int64_t j = first; j < last; j++)
          squares[j - first] += double(b[k * shape.n + j]) * b[k * shape.n + j];
      }
      for (int64_t j = first; j < last; j++)
        b_norms_[product * shape.n + j] = float(std::sqrt(squares[j - first]));
    });
  }
}

// An upper bound on the sum of |a||b|, by Cauchy and Schwarz.
double Judge::largest_magnitude(int64_t index) const {
  const Shape& shape = inputs_.shape;
  const int64_t line = index / shape.n;
  return double(a_norms_[line]) * b_norms_[line / shape.m * shape.n + index % shape.n];
}

// Whether the difference is within half the bound. The first few terms nearly always show it.
bool Judge::near_baseline(int64_t index, double difference) const {
  if (tolerance_ == 0 || !std::isfinite(difference)) return false;
  const int64_t n = inputs_.shape.n;
  const float* a = inputs_.a_row(index / n);
  const float* b = inputs_.b_matrix(index / n) + index % n;
  double magnitude = 0;
  for (int64_t k = 0; k < inputs_.shape.k; k++) {
    magnitude += std::abs(double(a[k]) * b[k * n]);
    if (2 * difference <= tolerance_ * magnitude) return true;
  }
  return false;
}

void Judge::check_element(int64_t index, float actual, Flaws& flaws) const {
  // Once a result has plainly failed, the rest is counted only where that takes no FP64 sum.
  constexpr int64_t kMostJudged = 1000;
  const float expected = baseline_[index];
  const double difference = std::abs(double(actual) - expected);
  if (given_) {
    const bool plain =
        flaws.count() >= kMostJudged || 2 * difference <= given_->allowance(expected);
    const double exact = plain ? expected : exact_element(inputs_, index).value;
    if (!(std::abs(actual - exact) <= given_->allowance(exact)))
      flaws.add(index, actual, float(exact));
  } else if (flaws.count() >= kMostJudged) {
    if (tolerance_ == 0 || !(difference <= 2 * tolerance_ * largest_magnitude(index))) {
      flaws.add(index, actual, expected);
    } else {
      flaws.mark_incomplete();
    }
  } else if (!near_baseline(index, difference)) {
    const ExactElement exact = exact_element(inputs_, index);
    const double bound = tolerance_ * (exact.magnitude + kSmallestFloat / kRoundoff);
    if (!(std::abs(actual - exact.value) <= bound)) flaws.add(index, actual, float(exact.value));
  }
}

Flaws Judge::find_flaws(std::span<const float> c, float poison) const {
  // |C| is at most the sum of |a||b|, so this much is within half the bound with no sum at all.
  const auto share = float(std::min(given_ ? given_->relative : tolerance_, 1.0) / 2);
  std::mutex mutex;
  Flaws all(inputs_.shape, poison);
  parallel_ranges(std::ssize(c), 4, [&](int64_t first, int64_t last) {
    Flaws flaws(inputs_.shape, poison);
    for (int64_t i = first; i < last; i++) {
      const float difference = std::abs(c[i] - baseline_[i]);
      if (!(difference <= share * std::abs(baseline_[i])) || std::isinf(difference))
        check_element(i, c[i], flaws);
    }
    const std::lock_guard lock(mutex);
    all.merge(flaws);
  });
  return all;
}

// The largest distance from FP64 that FP32 sums of zero-mean data may have. A plain loop gives
// 0.3 * u * sqrt(K) of the norm; a C of few elements gets more room, since it averages less.
double Judge::precision_limit() const {
  const Shape& shape = inputs_.shape;
  const auto elements = double(shape.elements(kC));
  // A small C may cancel to nearly nothing, so the norm is at least what such data has on average.
  const double usual_norm = std::sqrt(elements * double(shape.k)) / 3;
  return (2 + 8 / std::sqrt(elements)) * kRoundoff * std::sqrt(double(shape.k + 16)) *
         std::max(usual_norm, norm_);
}

Verdict Judge::judge(std::span<const float> c, float poison) const {
  Verdict verdict;
  const double distance = sketch_.distance(c);
  const double error = distance == 0 ? 0 : distance / norm_;
  if (std::isfinite(error)) verdict.error = error;

  const Flaws flaws = find_flaws(c, poison);
  if (flaws.count() > 0) {
    verdict.flaw = formatted("{} is {} and should be {}; {}",
                             element_name(inputs_.shape, kC, flaws.first()), c[flaws.first()],
                             float(exact_element(inputs_, flaws.first()).value), flaws.pattern());
    verdict.symptom = flaws.symptom();
    verdict.map = flaws.map();
    // A map of one colour tells nothing.
    if (flaws.count() * 10 >= std::ssize(c) * 9)
      verdict.map.example = worked_example(inputs_, flaws.first(), c[flaws.first()], poison);
  }
  if (given_) return verdict;
  constexpr double kStillClose = 1e-2;
  const bool widespread =
      flaws.count() == 0 || flaws.count() >= std::min<int64_t>(100, std::ssize(c) / 4 + 1);
  if (kind_ == DataKind::uniform && distance > precision_limit() &&
      (flaws.count() == 0 || (error < kStillClose && widespread))) {
    const std::string imprecise = formatted(
        "the error is {:.1e}, and FP32 stays below {:.1e} at this K: precision was lowered", error,
        precision_limit() / norm_);
    verdict.flaw = verdict.flaw.empty() ? imprecise : imprecise + "; " + verdict.flaw;
    verdict.symptom = Symptom::imprecise;
  }
  if (kind_ == DataKind::integers && distance != 0 && verdict.flaw.empty()) {
    verdict.flaw = "C agrees with CLBlast's, but FP64 shows that both are wrong";
  }
  return verdict;
}

}  // namespace sgemm
