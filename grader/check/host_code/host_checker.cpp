#include "check/host_code/host_checker.h"

#include "base/format.h"

namespace sgemm::grader {

HostAttempt HostChecker::check(const Shape& shape, DataKind data) {
  const auto paper = referee_.set(shape, data, GuardedEnd::start);
  const bool exact = data == DataKind::integers;
  // A course's harness calls it again and again, so the result that counts is the second.
  const HostCall call = performer_.code().starts_with_matrices ? performer_.whole(*paper, exact, 2)
                                                               : performer_.call(*paper, exact);
  HostAttempt attempt{attempt_of(call, data), call.launches > 0 || !call.refusal.empty(),
                      call.repeats, call.local};
  attempt.output = call.output;
  if (attempt.status == Status::wrong && !call.refusal.empty()) {
    attempt.message = formatted("{}, and the host code went on", call.refusal);
    attempt.map = {};
  }
  if (!attempt.ok() && call.repeats)
    attempt.message = "it returns an earlier call's result: " + attempt.message;
  return attempt;
}

HostAttempt HostChecker::finished(HostAttempt attempt) {
  const auto fault = performer_.finish();
  if (!fault || !attempt.ok()) return attempt;
  attempt.status = fault->status();
  attempt.message = fault->what();
  return attempt;
}

HostAttempt HostChecker::attempt(const Shape& shape) {
  HostAttempt first = check(shape, DataKind::integers);
  if (first.status != Status::wrong && !first.values_right) return finished(first);
  const HostAttempt second = check(shape, DataKind::uniform);
  first.repeats |= second.repeats;
  first.launches &= second.launches || first.repeats;
  static_cast<Attempt&>(first) = combined(first, second);
  return finished(first);
}

HostAttempt HostChecker::glance(const Shape& shape) {
  return finished(check(shape, DataKind::integers));
}

bool HostChecker::calls_stand_alone(const Shape& shape) {
  if (!performer_.code().starts_with_matrices) return true;
  bool right = true;
  for (int i = 0; i < 2 && right; i++)
    right = performer_.call(*referee_.set(shape, DataKind::uniform, GuardedEnd::start), false)
                .values_right();
  performer_.finish();
  return right;
}

}  // namespace sgemm::grader
