#include "check/checker.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm::grader {
namespace {

// On whole numbers: by how many terms a spread of elements all fall short, or 0.
int64_t count_missing_terms(const Operands& operands) {
  constexpr int64_t kSamples = 24;
  constexpr int64_t kMostMissing = 256;
  const Inputs inputs = operands.inputs();
  const Shape& shape = inputs.shape;
  const int64_t elements = shape.elements(kC);
  std::vector<int64_t> matches(std::min(shape.k, kMostMissing) + 1);
  for (int64_t sample = 0; sample < kSamples; sample++) {
    const auto index = int64_t(scramble(sample) % elements);
    double sum = exact_element(inputs, index).value;
    for (int64_t missing = 1; missing < std::ssize(matches); missing++) {
      const int64_t k = shape.k - missing;
      sum -= inputs.a_row(index / shape.n)[k] * inputs.b[k * shape.n + index % shape.n];
      matches[missing] += sum == operands.c()[index] ? 1 : 0;
    }
  }
  const auto found = std::find(matches.begin(), matches.end(), kSamples);
  return elements >= kSamples && found != matches.end() ? found - matches.begin() : 0;
}

}  // namespace

Attempt attempt_of(const Call& call, DataKind data) {
  Attempt attempt{call.status(), call.message(), call.values_right(), call.hazards()};
  if (attempt.status == Status::wrong)
    attempt.message = formatted("on {}, {}", describe(data), attempt.message);
  if (call.verdict && !call.values_right()) {
    attempt.symptom = call.verdict->symptom;
    attempt.map = call.verdict->map;
  }
  return attempt;
}

Attempt combined(Attempt first, const Attempt& second) {
  const bool values_right = first.values_right && second.values_right;
  const bool depends_on_c = first.symptom == Symptom::unwritten
                                ? second.values_right
                                : first.values_right && second.symptom == Symptom::unwritten;
  if (first.ok()) {
    first = second;
    // Whole numbers came out right, so the indices are too.
    if (first.status == Status::wrong && first.symptom == Symptom::none)
      first.symptom = Symptom::imprecise;
  }
  if (first.status == Status::wrong && second.status == Status::unsafe) {
    first.status = second.status;
    first.message = second.message;
    first.hazards = second.hazards;
  }
  first.values_right = values_right;
  first.depends_on_c = depends_on_c;
  return first;
}

Settings without_guard_pages(Settings settings) {
  settings.guard_pages = false;
  return settings;
}

Checker::Checker(const Candidate& kernel, const Settings& settings, Referee& referee)
    : referee_(referee),
      guarded_(kernel, settings),
      unguarded_(kernel, without_guard_pages(settings)) {}

Attempt Checker::check(Performer& performer, const Launch& launch, const Shape& shape,
                       DataKind data, GuardedEnd guarded_end) {
  const auto paper = referee_.set(shape, data, guarded_end);
  const bool exact = data == DataKind::integers;
  const Call call = performer.call(launch, *paper, exact);
  Attempt attempt = attempt_of(call, data);
  attempt.output = performer.output();
  // Whether other work-groups read the input before it changed is up to the device and its load.
  if (contains(attempt.message, "the inputs must stay unchanged")) attempt.values_right = false;
  if (exact && call.verdict && !call.values_right())
    attempt.missing_terms = count_missing_terms(paper->operands);
  return attempt;
}

Attempt Checker::check_exactly(Performer& performer, const Launch& launch, const Shape& shape) {
  const Settings& settings = performer.settings();
  const bool has_guards = settings.guard_pages && settings.device.kind == DeviceKind::cpu;
  if (has_guards) {
    // Guarding the ends may leave a matrix misaligned, which a kernel has the right not to expect.
    Attempt attempt = check(performer, launch, shape, DataKind::integers, GuardedEnd::end);
    if (attempt.status != Status::crash) return attempt;
  }
  return check(performer, launch, shape, DataKind::integers, GuardedEnd::start);
}

Attempt Checker::check_twice(Performer& performer, const Launch& launch, const Shape& shape) {
  Attempt first = check_exactly(performer, launch, shape);
  if (first.status != Status::wrong && !first.values_right) return first;
  const Attempt second = check(performer, launch, shape, DataKind::uniform, GuardedEnd::start);
  Attempt both = combined(first, second);
  const auto fault = both.values_right
                         ? performer.check_blas_arguments(launch, shape, referee_.tolerance())
                         : std::nullopt;
  if (!fault) return both;
  if (both.ok()) {
    both.status = fault->status;
    both.message = fault->message;
  }
  both.values_right = fault->values_right;
  both.hazards.overrun |= fault->status == Status::unsafe;
  both.fails_blas_arguments = true;
  return both;
}

Attempt Checker::attempt(const Launch& launch, const Shape& shape) {
  Attempt attempt = check_twice(guarded_, launch, shape);
  if (!attempt.hazards.overrun || guarded_.settings().device.kind != DeviceKind::cpu)
    return attempt;
  Attempt let_go_on = check_twice(unguarded_, launch, shape);
  let_go_on.status = attempt.status;
  let_go_on.message = attempt.message;
  let_go_on.hazards = attempt.hazards;
  return let_go_on;
}

Attempt Checker::glance(const Launch& launch, const Shape& shape) {
  return check_exactly(guarded_, launch, shape);
}

}  // namespace sgemm::grader
