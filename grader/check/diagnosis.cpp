#include "check/diagnosis.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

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
  if (outcome.symptom == Symptom::added_to_c)
    return "C is assumed to be zero. It is not cleared for you: sum in a variable, and assign that "
           "to C.";
  if (outcome.symptom == Symptom::depends_on_c)
    return "The result depends on what C held before. Write every element, and read none.";
  if (outcome.symptom == Symptom::imprecise)
    return "Precision is lowered. Keep the inputs and the sums in float.";
  if (outcome.missing_terms > 0) {
    return formatted(
        "The sum over K stops early: on one shape it lacks its last {}. Check the loop's bound, "
        "and round the number of tiles up.",
        outcome.missing_terms == 1 ? "term" : formatted("{} terms", outcome.missing_terms));
  }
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

}  // namespace

void explain_failures(std::vector<Outcome> failures, const std::vector<Cause>& flaws,
                      Record& record) {
  for (const Cause flaw : flaws) suggest_cause(cause_of(flaw, record), record);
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

std::string cause_of_race(const Record& record) {
  if (record.multiple > 1 && !record.hazards.race) {
    return "It races only at the edges. Work-items past the last column may be storing into the "
           "next row of C, or the code for the last tile may lack a barrier.";
  }
  return "A missing barrier. One is needed after a tile is loaded, and another before it is "
         "overwritten.";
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
  const auto suggest = [&](const std::string& cause) { suggest_cause(cause, record); };
  for (const Cause flaw : flaws) suggest(cause_of(flaw, record));
  if (record.multiple > 1) {
    suggest(
        "A missing edge check. Where M, N or K is no multiple of the tile, load zeros in place of "
        "what lies past the edge, round the number of tiles up, and store only inside C.");
  }
  if (failures.empty()) return explain_failures({}, flaws, record);
  const Shape& regular = launches.regular_shape();
  const Shape square{regular.m, regular.m, regular.m};
  const auto on_regular = std::ranges::find(failures, regular, &Outcome::shape);
  if (on_regular != failures.end() && on_regular->misbehaved() &&
      checker.check_fully(launches.plan().launch, square).ok()) {
    suggest(
        "A wrong stride: it is right when M, N and K are equal. A row of A has K elements, and a "
        "row of B or C has N.");
  }
  if (takes_one_size(launches.plan().launch.arguments) &&
      !checker.executor().planner().clues().uses_grid_size)
    suggest("It is told one size, so it can multiply only square matrices. Take M, N and K.");
  // The regular shape's fault is not one of edges, and so is the first to mend.
  if (on_regular != failures.end()) std::rotate(failures.begin(), on_regular, on_regular + 1);
  explain_failures(failures, flaws, record);
  std::ranges::stable_sort(failures, {},
                           [](const Outcome& failure) { return failure.shape.flops(); });
  const auto start =
      std::ranges::find_if(failures, [](const Outcome& failure) { return failure.misbehaved(); });
  if (start == failures.end()) return;
  const Outcome smallest = smallest_failure(checker, launches.first_for(start->shape), *start);
  record.smallest_failure = formatted("{}: {}", to_string(smallest.shape), smallest.message);
}

}  // namespace sgemm::grader
