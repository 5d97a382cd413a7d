#include "harness/compare/comparison.h"

#include <algorithm>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "harness/trial/check.h"
#include "harness/trial/diagnosis.h"
#include "harness/trial/endless_loop.h"
#include "harness/trial/measure.h"

namespace sgemm {
namespace {

constexpr int64_t kUsualTile = 128;

// A multiple of every tile that the kernel may have, and of its work-group if that keeps it small.
int64_t tile_unit(const Clues& clues, const std::vector<int64_t>& local) {
  int64_t unit = unit_of(probe_shapes(clues, {1, 1, 1}, false).front());
  for (const int64_t side : local) {
    if (std::lcm(unit, side) <= 2 * kUsualTile) unit = std::lcm(unit, side);
  }
  return unit;
}

// A small shape whose sizes compare with each other as the given ones do.
Shape to_multiples(const Shape& shape, int64_t unit) {
  const std::set<int64_t> sizes = {shape.m, shape.n, shape.k};
  const auto ranked = [&](int64_t size) {
    return unit * ((unit > kUsualTile ? 1 : 2) + std::distance(sizes.begin(), sizes.find(size)));
  };
  return {ranked(shape.m), ranked(shape.n), ranked(shape.k), std::min<int64_t>(shape.batch, 2)};
}

}  // namespace

FirstValues report_result(const Candidate& candidate, const Operands& operands,
                          const ResultSink& sink) {
  constexpr size_t kValuesShown = 10;
  if (sink) sink(candidate, operands.c());
  FirstValues first;
  for (size_t i = 0; i < std::min(kValuesShown, operands.c().size()); i++) {
    first.expected.push_back(float(exact_element(operands.inputs(), int64_t(i)).value));
    first.actual.push_back(operands.c()[i]);
  }
  return first;
}

// Such a kernel is run on the full shape as seldom as it can be.
bool Comparison::Entry::is_slow() const {
  constexpr double kSlowSeconds = 0.5;
  return seconds >= kSlowSeconds;
}

Comparison::Comparison(const std::vector<Candidate>& candidates, Settings settings,
                       Progress& progress)
    : settings_(std::move(settings)), progress_(progress) {
  settings_.executors = candidates.size();
  for (const Candidate& candidate : candidates) {
    Entry& entry = entries_.emplace_back(candidate, settings_);
    if (!solver_ && candidate.engine == Engine::clblast) solver_.emplace(entry, progress);
  }
}

std::vector<Outcome> Comparison::run(const Workload& workload, const ResultSink& sink) {
  // A bad value in a file must not wait for its turn.
  if (workload.data == DataKind::file) const Operands readable(workload, GuardedEnd::start);

  for (Entry& entry : entries_) {
    report_step(entry, workload.shape, "building");
    static_cast<TrialState&>(entry) = entry.kernel.prepare(workload, progress_);
    entry.seconds = 0;
  }
  warm_up(workload);
  check_all(workload.shape, DataKind::integers);
  for (Entry& entry : entries_) find_mistake(entry);
  if (workload.data != DataKind::uniform) check_all(workload.shape, DataKind::uniform);
  for (Entry& entry : entries_) check_own_data(entry, sink);
  for (Entry& entry : entries_) {
    check_file(entry);
    entry.outcome = led_by_mistake(entry.outcome);
  }

  std::vector<Outcome> outcomes =
      measure({entries_.begin(), entries_.end()}, *solver_, usual_stop_rule(settings_), progress_);
  solver_->forget();
  return outcomes;
}

// Runs growing shapes until it is known which kernels will be slow on the full one.
void Comparison::warm_up(const Workload& workload) {
  constexpr double kTellingSeconds = 0.02;  // a shorter call may not have filled the device
  constexpr double kWorthSayingSeconds = 4;
  const Shape& full = workload.shape;
  std::vector<Entry*> unknown;
  for (Entry& entry : entries_) {
    if (entry.outcome.ok()) unknown.push_back(&entry);
  }
  for (int64_t unit = 256; !unknown.empty() && shrink(full, unit) != full; unit *= 2) {
    const Shape small = shrink(full, unit);
    const TestCase unjudged(workload.with(small, DataKind::uniform), GuardedEnd::start);
    std::erase_if(unknown, [&](Entry* entry) {
      report_step(*entry, small, "warming up");
      const Outcome ran = check(entry->kernel, entry->trial.with(small, DataKind::uniform),
                                unjudged, {.warm_ups = 1});
      // Any other fault is on a shape that nobody asked for.
      if (ran.cause == Cause::timeout)
        entry->outcome =
            failed(entry->outcome, ran.cause,
                   formatted("{} (while warming up on {})", ran.message, to_string(small)));
      if (ran.samples.empty()) return true;
      const double seconds = median_ms(ran.samples) / 1e3;
      entry->seconds = seconds * full.flops() / small.flops();
      return !entry->is_slow() || seconds >= kTellingSeconds;
    });
  }
  for (const Entry& entry : entries_) {
    if (!entry.outcome.ok() || entry.seconds < kWorthSayingSeconds) continue;
    progress_.announce(formatted(
        "{} may take roughly {} for one call on {}{}", entry.outcome.kernel,
        format_seconds(entry.seconds), to_string(full),
        entry.kernel.candidate().is_third_party() ? "" : "; --kernel chooses the kernels to run"));
  }
}

// Slow built-in kernels are checked on fewer rows and columns. A failure there is only a suspicion,
// so the full shape then decides.
void Comparison::check_all(const Shape& full, DataKind data) {
  const auto check_on = [&](Entry& entry, const Shape& shape) {
    report_step(entry, shape, "checking");
    const Trial trial = entry.trial.with(shape, data);
    return data == DataKind::integers ? check_integers(entry.kernel, trial, *solver_)
                                      : check(entry.kernel, trial, *solver_);
  };
  Shape small = shrink(full, kUsualTile);
  small.k = full.k;
  std::vector<Entry*> on_full;
  for (Entry& entry : entries_) {
    if (!entry.outcome.ok()) continue;
    if (entry.kernel.candidate().built_in && entry.is_slow() && small != full &&
        check_on(entry, small).ok()) {
      entry.outcome.notes.push_back(
          formatted("it is slow, so its check on {} ran at {}", describe(data), to_string(small)));
    } else {
      on_full.push_back(&entry);
    }
  }
  for (Entry* entry : on_full) entry->outcome = combined(entry->outcome, check_on(*entry, full));
}

// Tries easier shapes, for the message alone. The commonest fault is a missing edge check.
void Comparison::find_mistake(Entry& entry) {
  Outcome& outcome = entry.outcome;
  const Candidate& candidate = entry.kernel.candidate();
  if (!outcome.misbehaved() || candidate.engine != Engine::file) return;
  const int64_t unit = tile_unit(entry.kernel.planner().clues(), outcome.launch.local);
  const bool is_ragged = unit_of(outcome.shape) % unit != 0;
  if (outcome.diagnosis.found() && outcome.diagnosis.mistake != MistakeKind::dropped_tile) return;
  const Shape regular = to_multiples(outcome.shape, unit);
  const auto on = [&](Executor& executor, const Shape& shape) {
    return check_integers(executor, entry.trial.with(shape, DataKind::integers), *solver_);
  };
  const Outcome on_regular = on(entry.kernel, regular);
  if (on_regular.ok() && is_ragged) {
    outcome.notes.push_back(
        formatted("it is right on {}, so it may need sizes that are multiples of its tile",
                  to_string(regular)));
    if (!outcome.diagnosis.found())
      outcome.diagnosis = diagnose_edges(candidate, entry.trial.launch);
  }
  if (outcome.diagnosis.found() || !on_regular.misbehaved()) return;
  outcome.diagnosis = on_regular.diagnosis;
  // A guard page stops the kernel before its values can show a pattern.
  if (on_regular.cause == Cause::overrun && entry.kernel.has_guard_pages()) {
    Settings lenient = settings_;
    lenient.guard_pages = false;
    KernelExecutor unguarded(candidate, lenient);
    outcome.diagnosis = on(unguarded, regular).diagnosis;
  }
  const Shape square{regular.m, regular.m, regular.m};
  if (!outcome.diagnosis.found() && square != regular)
    outcome.diagnosis = on(entry.kernel, square).diagnosis;
}

// A wrong kernel runs too, since its result may be wanted, and it may be found unsafe as well.
void Comparison::check_own_data(Entry& entry, const ResultSink& sink) {
  if (!entry.outcome.ok() && entry.outcome.status() != Status::wrong) return;
  const Candidate& candidate = entry.kernel.candidate();
  report_step(entry, entry.outcome.shape, "running");
  // A user's file has other checks before it is timed.
  const bool timing_follows = entry.outcome.ok() && candidate.built_in;
  entry.outcome =
      combined(entry.outcome, check(entry.kernel, entry.trial, *solver_, timing_follows));
  if (entry.outcome.samples.empty()) return;
  entry.outcome.first =
      report_result(candidate, solver_->test_case(entry.trial.workload).operands, sink);

  // For a quick kernel this was one more warm-up. Libraries may compile for a new shape in it.
  const bool was_slow = entry.is_slow();
  entry.seconds = median_ms(entry.outcome.samples) / 1e3;
  entry.keeps_samples = was_slow && entry.is_slow() && !candidate.is_library();
}

// The checks that only a user's file needs.
void Comparison::check_file(Entry& entry) {
  Outcome& outcome = entry.outcome;
  if (entry.kernel.candidate().built_in) return;
  if (outcome.ok()) outcome = entry.kernel.check_blas_arguments(entry.trial, outcome, {});
  if (outcome.ok() && !entry.loops_end) {
    outcome = after_step(outcome, [&] { require_loops_to_end(entry.trial, settings_); });
    entry.loops_end = outcome.ok();
  }
  if (!settings_.checks_races || !(outcome.ok() || outcome.misbehaved())) return;
  report_step(entry, outcome.shape, "looking for races");
  if (!entry.races) entry.races.emplace(entry.kernel);
  const RaceVerdict verdict = entry.races->try_on(entry.trial, outcome.status());
  // Without guard pages, a read past the edge need not spoil the result.
  if (outcome.ok() && verdict.found(Cause::overrun) && !verdict.on_tile_multiple)
    outcome.diagnosis = diagnose_edges(entry.kernel.candidate(), entry.trial.launch);
  outcome = verdict.amended(outcome);
  if (!verdict.gap.empty()) outcome.notes.push_back("not checked: " + verdict.gap);
}

void Comparison::report_step(const Entry& entry, const Shape& shape, std::string_view activity) {
  progress_.step(
      formatted("{} on {}: {}", entry.kernel.candidate().name, to_string(shape), activity));
}

}  // namespace sgemm
