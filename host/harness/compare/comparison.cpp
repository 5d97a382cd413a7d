#include "harness/compare/comparison.h"

#include <algorithm>
#include <set>

#include "base/clock.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/timing/stop_rule.h"
#include "harness/trial/limits.h"
#include "harness/trial/reference_solver.h"

namespace sgemm {
namespace {

// A call that takes this long is run on the full shape as seldom as it can be.
constexpr double kSlowSeconds = 0.5;

int64_t shrink_side(int64_t size, int64_t unit) {
  return size < 2 * unit ? size : unit + size % unit;
}

constexpr int64_t kUsualTile = 128;

// A small shape whose sizes compare with each other as the given ones do.
Shape to_tile_multiples(const Shape& shape) {
  const std::set<int64_t> sizes = {shape.m, shape.n, shape.k};
  const auto ranked = [&](int64_t size) {
    return kUsualTile * (2 + std::distance(sizes.begin(), sizes.find(size)));
  };
  return {ranked(shape.m), ranked(shape.n), ranked(shape.k), std::min<int64_t>(shape.batch, 2)};
}

bool is_slow(const Row& row) { return row.expected_seconds().value_or(0) >= kSlowSeconds; }

double seconds_of(const Reply& reply) { return median_ms(reply.samples) / 1e3; }

Run timed_run(const Settings& settings, const Turn& turn) {
  return {.flush_caches = settings.flush_caches,
          .warm_ups = turn.warm_ups,
          .samples = turn.samples,
          .end_to_end = settings.end_to_end.has_value(),
          .mode = settings.end_to_end.value_or(TransferMode::pageable)};
}

}  // namespace

Shape shrink(const Shape& shape, int64_t unit) {
  return {shrink_side(shape.m, unit), shrink_side(shape.n, unit), shrink_side(shape.k, unit),
          std::min(shape.batch, unit / 64)};
}

void note_first_values(const Operands& operands, Outcome& outcome) {
  constexpr size_t kValuesShown = 10;
  for (size_t i = 0; i < std::min(kValuesShown, operands.c().size()); i++) {
    outcome.first_expected.push_back(float(exact_element(operands.inputs(), int64_t(i)).value));
    outcome.first_actual.push_back(operands.c()[i]);
  }
}

Comparison::Comparison(const std::vector<Candidate>& candidates, Settings settings,
                       Progress& progress)
    : settings_(std::move(settings)), progress_(progress) {
  for (const Candidate& candidate : candidates) rows_.emplace_back(candidate, settings_);
}

std::vector<Outcome> Comparison::run(const Workload& workload, const ResultSink& sink) {
  // A bad value in a file must not wait for its turn.
  if (workload.data == DataKind::file) const Operands readable(workload, GuardedEnd::start);
  for (Row& row : rows_) {
    report_step(row, workload.shape, "building");
    row.begin(workload.shape, progress_);
    row.require_storage(workload.transposed);
  }
  warm_up(workload);
  check_all(workload, DataKind::integers);
  try_tile_multiples(workload);
  if (workload.data != DataKind::uniform) check_all(workload, DataKind::uniform);
  time_all(workload, sink);

  std::vector<Outcome> outcomes;
  outcomes.reserve(rows_.size());
  for (Row& row : rows_) outcomes.push_back(row.conclude());
  return outcomes;
}

// Runs growing shapes until it is known which rows will be slow on the full one.
void Comparison::warm_up(const Workload& workload) {
  constexpr double kTellingSeconds = 0.02;  // a shorter call may not have filled the device
  constexpr double kWorthSayingSeconds = 4;
  const Shape& full = workload.shape;
  Rows unknown = rows_where(&Row::ok);
  for (int64_t unit = 256; !unknown.empty() && shrink(full, unit) != full; unit *= 2) {
    const Operands operands({.shape = shrink(full, unit), .transposed = workload.transposed},
                            GuardedEnd::start);
    std::erase_if(unknown, [&](Row* row) {
      report_step(*row, operands.shape(), "warming up");
      const auto reply = row->run(operands, {.warm_ups = 1});
      row->unload();
      if (row->outcome().status == Status::timeout) {
        row->outcome().message +=
            formatted(" (while warming up on {})", to_string(operands.shape()));
      } else {
        row->pardon();
      }
      if (!reply) return true;
      row->expect_seconds(seconds_of(*reply) * full.flops() / operands.shape().flops());
      return !is_slow(*row) || seconds_of(*reply) >= kTellingSeconds;
    });
  }
  for (const Row* row : rows_where(&Row::ok)) {
    if (const double seconds = row->expected_seconds().value_or(0);
        seconds >= kWorthSayingSeconds) {
      progress_.announce(
          formatted("{} may take roughly {} for one call on {}{}", row->candidate().name,
                    format_seconds(seconds), to_string(full),
                    row->candidate().is_third_party() ? "" : "; --kernel chooses the rows to run"));
    }
  }
}

// Slow built-in rows are checked on fewer rows and columns. A failure there is only a suspicion, so
// the full shape then decides.
void Comparison::check_all(const Workload& workload, DataKind data) {
  const Shape& full = workload.shape;
  Shape small = shrink(full, kUsualTile);
  small.k = full.k;
  const auto is_spared = [&](const Row& row) {
    return row.candidate().built_in && is_slow(row) && small != full;
  };
  Rows on_full = rows_where([&](const Row& row) { return row.ok() && !is_spared(row); });
  const Rows on_small = rows_where([&](const Row& row) { return row.ok() && is_spared(row); });
  check(on_small, workload.with(small, data));
  for (Row* row : on_small) {
    if (row->ok()) {
      row->outcome().notes.push_back(
          formatted("slow, so its check on {} ran at {}", describe(data), to_string(small)));
    } else {
      row->pardon();
      on_full.push_back(row);
    }
  }
  check(on_full, workload.with(full, data));
}

// The commonest fault is a missing edge check. This tells it from the rest, for the message alone.
void Comparison::try_tile_multiples(const Workload& workload) {
  const Shape& asked = workload.shape;
  if (asked.m % kUsualTile == 0 && asked.n % kUsualTile == 0 && asked.k % kUsualTile == 0) return;
  const Shape regular = to_tile_multiples(asked);
  for (Row* row : rows_where(&Row::misbehaved)) {
    if (row->candidate().engine != Engine::file) continue;
    Outcome verdict = row->outcome();
    row->pardon();
    check({row}, workload.with(regular, DataKind::integers));
    if (row->ok()) {
      verdict.notes.push_back(
          formatted("it is right on {}, so it may need sizes that are multiples of its tile",
                    to_string(regular)));
    }
    row->outcome() = verdict;
  }
}

// Guards the matrices' ends; the timed runs guard their starts.
void Comparison::check(const Rows& rows, const Workload& workload) {
  if (check_pass(rows, workload, GuardedEnd::end)) return;
  // That left a matrix misaligned, which a kernel has the right not to expect.
  Rows crashed;
  for (Row* row : rows) {
    if (row->outcome().status != Status::crash) continue;
    row->pardon();
    crashed.push_back(row);
  }
  check_pass(crashed, workload, GuardedEnd::start);
  for (Row* row : crashed) {
    if (row->ok())
      row->outcome().notes.emplace_back(
          "it needs aligned buffers, so reads just past their ends went unchecked");
  }
}

// Returns whether the matrices were aligned.
bool Comparison::check_pass(const Rows& rows, const Workload& workload, GuardedEnd guarded_end) {
  if (rows.empty()) return true;
  const Operands operands(workload, guarded_end);
  const Judge judge = make_judge(operands, workload.data);
  for (Row* row : rows) {
    if (!row->runnable()) continue;
    report_step(*row, workload.shape, "checking");
    row->run_checked(operands, judge, {.finite_poison = true});
    row->unload();
  }
  return operands.aligned() || settings_.device.kind != DeviceKind::cpu;
}

void Comparison::time_all(const Workload& workload, const ResultSink& sink) {
  const Operands operands(workload, GuardedEnd::start);
  const Judge judge = make_judge(operands, workload.data);
  for (Row* row : rows_where(&Row::runnable)) {
    report_step(*row, workload.shape, "running");
    const auto reply = row->run_checked(operands, judge, timed_run(settings_, {0, 1}));
    if (!reply) continue;
    end_turn(*row, workload.shape);
    note_first_values(operands, row->outcome());
    if (sink) sink(row->candidate(), operands.c());
    // For a quick kernel this was one more warm-up. Libraries may compile for a new shape in it.
    const bool counts = is_slow(*row) && !row->candidate().is_library();
    row->expect_seconds(seconds_of(*reply));
    if (counts && is_slow(*row)) row->series().add_turn(reply->samples, seconds_of(*reply));
  }
  for (Row& row : rows_) check_file(row);
  take_turns(operands, judge);
  for (Row& row : rows_) row.unload();
}

// The checks that only a user's file needs. They follow its first result, which may be wanted even
// if the file is faulty.
void Comparison::check_file(Row& row) {
  const Candidate& candidate = row.candidate();
  if (candidate.engine != Engine::file || candidate.built_in) return;
  const Shape shape = row.outcome().shape;
  if (row.ok()) row.check_blas_arguments(shape);
  if (row.ok()) row.check_loops_end();
  if (settings_.checks_races && (row.ok() || row.misbehaved())) {
    report_step(row, shape, "looking for races");
    if (const std::string gap = row.check_races(shape); !gap.empty())
      row.outcome().notes.push_back("not checked: " + gap);
  }
  row.pause();
}

void Comparison::take_turns(const Operands& operands, const Judge& judge) {
  for (;;) {
    const Rows rows = rows_where(&Row::ok);
    std::vector<const Series*> series;
    for (Row* row : rows) series.push_back(&row->series());
    const auto next = settings_.calls > 0 ? next_short_of(series, settings_.calls)
                                          : next_turn(series, settings_.budget_seconds);
    if (!next) return;

    Row& row = *rows[*next];
    report_step(row, operands.shape(), "timing");
    Turn turn = plan_turn(1e3 * row.expected_seconds().value_or(0), !settings_.flush_caches);
    if (settings_.calls > 0)
      turn.samples = int(std::min<int64_t>(turn.samples, settings_.calls - row.series().size()));
    const HostClock clock;
    const auto reply = row.run_checked(operands, judge, timed_run(settings_, turn));
    if (!reply) continue;
    end_turn(row, operands.shape());
    row.series().add_turn(reply->samples, clock.seconds());
    row.expect_seconds(seconds_of(*reply));
  }
}

void Comparison::end_turn(Row& row, const Shape& shape) const {
  if (row.holds_copies() && !all_fit_at_once(shape, settings_.device, rows_.size())) row.unload();
  row.pause();
}

Judge Comparison::make_judge(const Operands& operands, DataKind data) {
  const Rows clblast =
      rows_where([](const Row& row) { return row.candidate().engine == Engine::clblast; });
  return judge_by(*clblast.at(0), operands, data, progress_);
}

void Comparison::report_step(const Row& row, const Shape& shape, std::string_view activity) {
  progress_.step(formatted("{} on {}: {}", row.candidate().name, to_string(shape), activity));
}

Comparison::Rows Comparison::rows_where(const std::function<bool(const Row&)>& holds) {
  Rows found;
  for (Row& row : rows_) {
    if (holds(row)) found.push_back(&row);
  }
  return found;
}

}  // namespace sgemm
