#include "harness/trial/check.h"

#include "base/format.h"
#include "harness/trial/diagnosis.h"

namespace sgemm {
namespace {

Outcome judged(Outcome outcome, const Trial& trial, const TestCase& test_case,
               const Computed& computed) {
  outcome.samples = computed.samples;
  Verdict verdict =
      test_case.judge ? test_case.judge->judge(computed.c, computed.poison) : Verdict{};
  outcome.error = verdict.error;
  outcome.values_right = verdict.flaw.empty();
  if (outcome.values_right) return outcome;

  const DataKind data = test_case.judge->data_kind();
  outcome.symptom = verdict.symptom;
  outcome.map = std::move(verdict.map);
  if (data == DataKind::integers) {
    const Inputs inputs = test_case.operands.inputs();
    const Pattern pattern =
        verdict.symptom == Symptom::added_to_c
            ? Pattern{Pattern::Kind::added_to_c}
            : find_pattern(inputs, trial.launch.by_columns, computed.c, computed.poison);
    outcome.diagnosis = diagnose_pattern(pattern, inputs.shape, *trial.candidate, trial.launch);
  }
  return failed(outcome, Cause::wrong_result, formatted("on {}, {}", describe(data), verdict.flaw));
}

Outcome on_integers(Executor& executor, Trial trial, ReferenceSolver& solver) {
  trial = trial.with(trial.workload.shape, DataKind::integers);
  const auto guarding = [&](GuardedEnd end) {
    return check(executor, trial, solver.test_case(trial.workload, end), {.finite_poison = true});
  };
  if (!executor.has_guard_pages()) return guarding(GuardedEnd::start);
  Outcome outcome = guarding(GuardedEnd::end);
  if (outcome.cause != Cause::crash ||
      solver.test_case(trial.workload, GuardedEnd::end).operands.aligned())
    return outcome;

  // That left a matrix misaligned, which a kernel has the right not to expect.
  outcome = guarding(GuardedEnd::start);
  if (outcome.ok())
    outcome.notes.emplace_back(
        "it needs aligned buffers, so reads just past their ends went unchecked");
  return outcome;
}

Outcome finished(Executor& executor, const Outcome& outcome) {
  const Outcome ended = after_step(outcome, [&] { executor.finish(); });
  return outcome.ok() ? ended : outcome;
}

}  // namespace

Outcome check(Executor& executor, const Trial& trial, const TestCase& test_case,
              const Calls& calls) {
  Computed computed;
  Outcome outcome =
      after_step({.kernel = trial.candidate->name, .shape = trial.workload.shape},
                 [&] { computed = executor.execute(trial, test_case.operands, calls); });
  const bool has_result = outcome.ok();
  if (has_result) outcome = judged(outcome, trial, test_case, computed);
  const Outcome released =
      after_step(outcome, [&] { executor.release(calls.more_follow && outcome.ok()); });
  return executor.annotated(trial, has_result ? released : outcome);
}

Outcome check(Executor& executor, const Trial& trial, ReferenceSolver& solver,
              bool timing_follows) {
  return check(executor, trial, solver.test_case(trial.workload),
               {.as_timed = true, .more_follow = timing_follows});
}

Outcome check_integers(Executor& executor, const Trial& trial, ReferenceSolver& solver) {
  return finished(executor, on_integers(executor, trial, solver));
}

Outcome check_fully(Executor& executor, const Trial& trial, ReferenceSolver& solver) {
  const Outcome exact = on_integers(executor, trial, solver);
  // A wrong kernel goes on, since it may be found unsafe as well.
  if (exact.status() != Status::wrong && !exact.values_right) return finished(executor, exact);
  const Outcome rounded =
      check(executor, trial.with(trial.workload.shape, DataKind::uniform), solver);

  Outcome both = combined(exact, rounded);
  // Whole numbers came out right, so the indices are too.
  if (exact.ok() && both.status() == Status::wrong && both.symptom == Symptom::none)
    both.symptom = Symptom::imprecise;
  if (exact.symptom == Symptom::unwritten
          ? rounded.values_right
          : exact.values_right && rounded.symptom == Symptom::unwritten)
    both.symptom = Symptom::depends_on_c;
  if (both.values_right) both = executor.check_blas_arguments(trial, both, solver.tolerance());
  return finished(executor, both);
}

}  // namespace sgemm
