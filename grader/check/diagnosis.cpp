#include "check/diagnosis.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/trial/diagnosis.h"

namespace sgemm::grader {
namespace {

// Shrinks one size at a time, for as long as the kernel still fails.
Outcome smallest_failure(Checker& checker, const Launch& launch, Outcome failure) {
  constexpr std::array<int64_t, 9> kSizes = {1, 2, 3, 5, 9, 17, 33, 65, 129};
  int tries_left = 15;
  const auto shrinks_to = [&](const Shape& shape) {
    if (tries_left-- <= 0) return false;
    Outcome outcome = checker.check_integers(launch, shape);
    if (outcome.ok() && failure.symptom == Symptom::imprecise)
      outcome = checker.check_fully(launch, shape);
    if (outcome.status() == Status::timeout) tries_left = 0;
    if (outcome.misbehaved()) failure = outcome;
    return outcome.misbehaved();
  };
  if (shrinks_to({1, 1, 1})) return failure;
  for (int64_t Shape::*size : {&Shape::k, &Shape::n, &Shape::m}) {
    for (const int64_t smaller : kSizes) {
      Shape shape = failure.shape;
      if (std::exchange(shape.*size, smaller) <= smaller || shrinks_to(shape)) break;
    }
  }
  return failure;
}

std::string cause_of(Cause flaw, const Record& record) {
  switch (flaw) {
    case Cause::race:
      return cause_of_race(record);
    case Cause::race_between_groups:
      return "Two work-groups store into the same element of C. Work-items past the last column "
             "may be storing into the next row, or the index into C may be wrong.";
    case Cause::divergence:
      return "A return or a branch before a barrier. Work-items past the edge must still load "
             "(zeros) and reach every barrier; only their store is left out.";
    case Cause::uninitialised:
      return "A sum or a tile is read before it is set. Start sums at zero, and fill the whole "
             "tile.";
    default:
      return "";
  }
}

std::string cause_of(const Outcome& outcome) {
  if (outcome.symptom == Symptom::blas_arguments)
    return "It is right only for alpha = 1, beta = 0 and dense matrices. Store alpha * sum + beta "
           "* C, and step from row to row by lda, ldb and ldc.";
  // Host code that exits on an error has only its own last words to tell which.
  if (outcome.cause == Cause::bad_work_group || outcome.symptom == Symptom::bad_work_group ||
      (outcome.cause == Cause::exit && contains(outcome.message, "CL_INVALID_WORK_GROUP_SIZE")))
    return "The global size must be a multiple of the local size, which must fit the device. Round "
           "it up.";
  if (outcome.symptom == Symptom::depends_on_c)
    return "The result depends on what C held before. Write every element, and read none.";
  if (outcome.symptom == Symptom::imprecise)
    return "Precision is lowered. Keep the inputs and the sums in float.";
  if (outcome.cause == Cause::changed_input)
    return "The kernel writes to A or B. Declare them const, and the compiler will show where.";
  return "";
}

// For a failure with no plainer cause.
std::string vague_cause_of(const Outcome& outcome) {
  if (outcome.status() == Status::timeout)
    return "A loop that never ends, or a barrier that only some work-items reach.";
  if (outcome.cause == Cause::exit || outcome.cause == Cause::ignored_launch) return "";
  if (outcome.status() == Status::unsafe || outcome.status() == Status::crash)
    return "An index out of range. Test rows against M, columns against N and depths against K, "
           "with < and not <=.";
  if (outcome.symptom == Symptom::not_finite)
    return "A NaN or an infinity reaches C: from a read outside A or B, a variable that was never "
           "set, or a division by zero.";
  if (outcome.symptom == Symptom::unwritten)
    return "Part of C is never written. Check the tests that guard the store, and its index.";
  return outcome.status() == Status::wrong
             ? "A wrong index. C[i * N + j] is the sum over k of A[i * K + k] * B[k * N + j]."
             : "";
}

void suggest_cause(const std::string& cause, Record& record) {
  if (!cause.empty() && std::ranges::count(record.causes, cause) == 0)
    record.causes.push_back(cause);
}

// The first that a simulation of one of the record's shapes led to.
Diagnosis simulated(const Record& record, MistakeKind mistake) {
  const auto shape = std::ranges::find_if(
      record.shapes, [&](const Outcome& each) { return each.diagnosis.mistake == mistake; });
  return shape == record.shapes.end() ? Diagnosis{} : shape->diagnosis;
}

// Of the failures' patterns, the first counts. What follows a skipped barrier shows none.
Diagnosis likeliest_mistake(const std::vector<Outcome>& failures, const Record& record) {
  if (Diagnosis early = simulated(record, MistakeKind::early_return); early.found()) return early;
  for (const Outcome& failure : failures) {
    if (failure.diagnosis.found()) return failure.diagnosis;
  }
  return simulated(record, MistakeKind::sum_not_reset);
}

// For a kernel whose values show no pattern where its sizes differ.
Diagnosis on_square(Checker& checker, const Launch& launch, int64_t side) {
  const Outcome outcome = checker.check_fully(launch, {side, side, side});
  if (!outcome.ok() || takes_one_size(launch.arguments)) return outcome.diagnosis;
  return {MistakeKind::wrong_stride,
          "It is right when M, N and K are equal. A row of A has K elements, and a row of B or C "
          "has N."};
}

Diagnosis mistake_at_edges(Checker& checker, const Launch& launch, const std::vector<Cause>& flaws,
                           const Record& record) {
  // A simulation that found anything would have found a return before a barrier too.
  Diagnosis diagnosis = flaws.empty() ? diagnose_edges(checker.executor().candidate(), launch)
                                      : missing_edge_check("");
  for (const Outcome& shape : record.shapes) {
    if (diagnosis.place.empty() && shape.cause == Cause::overrun)
      diagnosis.place = shape.diagnosis.place;
  }
  return diagnosis;
}

void lead_with(const Diagnosis& diagnosis, Record& record) {
  if (!diagnosis.found()) return;
  std::erase(record.causes, diagnosis.text());
  record.causes.insert(record.causes.begin(), diagnosis.text());
  if (diagnosis.mistake != MistakeKind::early_return) return;
  // A driver may run the work-items that returned, and they then seem to stray.
  for (Outcome& shape : record.shapes) {
    if (!shape.misbehaved() || shape.cause == Cause::divergence) continue;
    shape.diagnosis = diagnosis;
    shape = led_by_mistake(shape);
  }
}

// Those that the mistake does not already stand for.
void suggest_flaws(const std::vector<Cause>& flaws, MistakeKind mistake, Record& record) {
  for (const Cause flaw : flaws) {
    if (!(flaw == Cause::divergence && mistake == MistakeKind::early_return) &&
        !(flaw == Cause::uninitialised && mistake == MistakeKind::sum_not_reset))
      suggest_cause(cause_of(flaw, record), record);
  }
}

// All that follows the mistake.
void explain_rest(std::vector<Outcome> failures, const std::vector<Cause>& flaws, Record& record) {
  if (failures.empty() && flaws.empty()) return;
  const Outcome plainest = failures.empty() ? Outcome{.cause = Cause::overrun} : failures.front();
  suggest_cause(cause_of(plainest), record);
  if (record.causes.empty()) suggest_cause(vague_cause_of(plainest), record);
  std::ranges::stable_sort(failures, {},
                           [](const Outcome& failure) { return failure.shape.flops(); });
  for (const Outcome& failure : failures) {
    // The smallest that shows whole tiles, or else the largest.
    constexpr int64_t kTellingSide = 100;
    const Shape& shown = record.picture.shape;
    if (!failure.map.rows.empty() && std::min(shown.m, shown.n) < kTellingSide)
      record.picture = failure.map;
  }
}

}  // namespace

void explain_failures(std::vector<Outcome> failures, const std::vector<Cause>& flaws,
                      Record& record) {
  const Diagnosis diagnosis = likeliest_mistake(failures, record);
  lead_with(diagnosis, record);
  suggest_flaws(flaws, diagnosis.mistake, record);
  explain_rest(std::move(failures), flaws, record);
}

std::string cause_of_race(const Record& record) {
  if (record.multiple > 1 && !record.hazards.race) {
    return "It races only at the edges. Work-items past the last column may be storing into the "
           "next row of C, or the code for the last tile may lack a barrier.";
  }
  const Diagnosis found = simulated(record, MistakeKind::missing_barrier);
  return (found.found() ? found : missing_barrier()).text();
}

int64_t least_multiple(Checker& checker, Launches& launches) {
  int64_t multiple = unit_of(launches.regular_shape());
  const bool square = takes_one_size(launches.plan().launch.arguments);
  for (const int64_t factor : {7, 5, 3, 2}) {
    while (multiple % factor == 0) {
      const int64_t side = multiple / factor;
      // None of these may bring the factor back.
      const int64_t odd = factor == 3 ? 5 : 3;
      const Shape shape =
          square ? Shape{odd * side, odd * side, odd * side} : Shape{side, odd * side, 11 * side};
      if (!checker.check_integers(launches.first_for(shape), shape).ok()) break;
      multiple = side;
    }
  }
  return multiple;
}

void diagnose(Checker& checker, Launches& launches, std::vector<Outcome> failures,
              const std::vector<Cause>& flaws, Record& record) {
  if (failures.empty()) return explain_failures({}, flaws, record);
  const Launch& launch = launches.plan().launch;
  const Shape& regular = launches.regular_shape();
  // The regular shape's fault is not one of edges, and so is the first to mend.
  const auto on_regular = std::ranges::find(failures, regular, &Outcome::shape);
  const bool fails_on_regular = on_regular != failures.end() && on_regular->misbehaved();
  if (on_regular != failures.end()) std::rotate(failures.begin(), on_regular, on_regular + 1);

  Diagnosis diagnosis = likeliest_mistake(failures, record);
  if (!diagnosis.found() && fails_on_regular) diagnosis = on_square(checker, launch, regular.m);
  const Diagnosis at_edges =
      record.multiple > 1 ? mistake_at_edges(checker, launch, flaws, record) : Diagnosis{};
  // A race with no overrun may be a barrier that only the last tile lacks.
  const bool only_races =
      std::ranges::count(flaws, Cause::race) > 0 && std::ranges::count(flaws, Cause::overrun) == 0;
  if (!diagnosis.found() && !only_races) diagnosis = at_edges;
  lead_with(diagnosis, record);
  suggest_flaws(flaws, diagnosis.mistake, record);
  if (diagnosis.mistake != MistakeKind::early_return) suggest_cause(at_edges.text(), record);
  if (takes_one_size(launch.arguments) && !checker.executor().planner().clues().uses_grid_size) {
    suggest_cause("It is told one size, so it can multiply only square matrices. Take M, N and K.",
                  record);
  }
  explain_rest(failures, flaws, record);
  std::ranges::stable_sort(failures, {},
                           [](const Outcome& failure) { return failure.shape.flops(); });
  const auto start =
      std::ranges::find_if(failures, [](const Outcome& failure) { return failure.misbehaved(); });
  if (start == failures.end()) return;
  const Outcome smallest = smallest_failure(checker, launches.first_for(start->shape), *start);
  record.smallest_failure = formatted("{}: {}", to_string(smallest.shape), smallest.message);
}

}  // namespace sgemm::grader
