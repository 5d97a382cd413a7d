#include "study/evaluator.h"

#include <algorithm>
#include <future>
#include <latch>
#include <mutex>

#include "base/clock.h"
#include "base/error.h"
#include "base/strings.h"
#include "harness/source/clues.h"
#include "harness/timing/stop_rule.h"
#include "harness/trial/candidates.h"
#include "harness/trial/reference_solver.h"
#include "study/other_shapes.h"

namespace sgemm {
namespace {

Evaluation conclude(Row& row) {
  Evaluation evaluation{.status = row.outcome().status, .message = row.outcome().message};
  if (row.ok()) evaluation.times_ms = row.series().times_ms();
  if (!row.launch().global.empty()) evaluation.launch = to_manifest(row.launch());
  return evaluation;
}

}  // namespace

Evaluator::Evaluator(Settings settings, const Shape& shape, Progress& progress)
    : settings_(std::move(settings)), shape_(shape), progress_(progress) {}

void Evaluator::expect(double ms) {
  if (!first_ms_) first_ms_ = ms;
  best_ms_ = std::min(ms, best_ms_.value_or(ms));
}

// Only when it is needed, so that a finished study costs nothing to run again.
void Evaluator::load_problem() {
  if (judge_) return;
  constexpr double kQuickOnHostFlops = 3e8;
  operands_ = std::make_unique<Operands>(Workload{shape_}, GuardedEnd::start);
  if (shape_.flops() <= kQuickOnHostFlops) {
    judge_ = judge_on_host(*operands_, DataKind::uniform);
    return;
  }
  Row clblast(baseline_candidate(), settings_);
  clblast.begin(shape_, progress_);
  judge_ = judge_by(clblast, *operands_, DataKind::uniform, progress_);
}

Original Evaluator::evaluate_original(const Candidate& candidate, const Variables& constants,
                                      bool find_free_local) {
  load_problem();
  Row row(candidate, settings_);
  progress_.step("building the original");
  row.begin(shape_, progress_);
  progress_.step("timing the original");
  if (row.ok()) time(row);
  if (row.ok()) row.check_blas_arguments(shape_);
  Original original{conclude(row)};
  const bool ok = row.ok();
  progress_.step("checking the original on other shapes");
  if (ok || row.misbehaved()) original.coverage = survey_shapes(row, constants);
  original.local_is_free = ok && find_free_local && is_right_in_smaller_groups(candidate, row);
  return original;
}

// Smaller, since a tiled kernel then leaves part of its tile out, where a larger group might only
// repeat the work.
bool Evaluator::is_right_in_smaller_groups(Candidate candidate, const Row& original) const {
  const Clues clues = find_clues(candidate.source.text());
  const Launch& launch = original.launch();
  if (!launch.signature.required_local.empty() || !(clues.uses_items[0] || clues.uses_items[1]))
    return false;
  for (const size_t dimension : {0, 1}) {
    const int64_t usual =
        dimension < launch.local.size() ? nominal_size(launch.local[dimension]).value_or(1) : 16;
    const int64_t other = usual > 1 ? usual / 2 : 2;
    candidate.manifest.local.push_back(std::to_string(clues.uses_items.at(dimension) ? other : 1));
  }
  candidate.local_hints = {{1, 1}};
  Row row(std::move(candidate), settings_);
  row.begin(shape_, progress_);
  if (row.ok()) row.check_on({128, 128, 128});
  return row.ok();
}

// Returns whether it failed at edges alone.
bool Evaluator::prepare(Row& row, const std::vector<Shape>& required) const try {
  Progress silent;
  row.begin(shape_, silent);
  for (size_t i = 0; i < required.size() && row.ok(); i++) {
    row.check_on(required[i]);
    if (row.misbehaved() || (i > 0 && !row.ok())) {
      row.outcome().message = on_other_shape(required[i], row.outcome().message);
      return i > 0;
    }
  }
  if (row.ok() && !required.empty()) row.check_blas_arguments(required.front());
  row.pause();
  return false;
} catch (const MachineError& error) {
  throw MachineError(std::string(error.what()) +
                     "\nWith --jobs 1, tuning needs less of the machine.");
}

void Evaluator::time(Row& row) {
  // A first run is cold, so it has to be further behind than a second to count as lost.
  constexpr double kHopeless = 4;
  constexpr double kBehind = 1.5;
  constexpr double kColdMs = 20;
  constexpr int kTurns = 3;
  constexpr double kEnoughSeconds = 1;
  // With this, a call that takes ten times the first kernel's is stopped as a hang.
  if (first_ms_) row.expect_seconds(*first_ms_ / 5e3);

  const auto is_behind = [&](const Reply& reply, double factor) {
    return best_ms_ && median_ms(reply.samples) > factor * *best_ms_;
  };
  std::optional<Reply> reply = row.run_checked(*operands_, *judge_, {});
  // A library may have compiled in its first call.
  bool lost = row.ok() && row.candidate().engine == Engine::file && is_behind(*reply, kHopeless) &&
              median_ms(reply->samples) > kColdMs;
  if (row.ok() && !lost) {
    const int warm_ups = median_ms(reply->samples) < kColdMs ? 1 : 0;
    reply = row.run_checked(*operands_, *judge_, {.finite_poison = true, .warm_ups = warm_ups});
    lost = row.ok() && is_behind(*reply, kBehind);
  }
  if (row.ok()) row.series().add_turn(reply->samples, 0);
  const HostClock clock;
  for (int turn = 0; turn < kTurns && row.ok() && !lost; turn++) {
    const double call_ms = median_ms(reply->samples);
    if (clock.seconds() + call_ms / 1e3 > kEnoughSeconds) break;
    const Turn plan = plan_turn(call_ms, true);
    reply =
        row.run_checked(*operands_, *judge_, {.warm_ups = plan.warm_ups, .samples = plan.samples});
    if (row.ok()) row.series().add_turn(reply->samples, 0);
  }
  row.unload();
}

// Each candidate has a thread for as long as it has a worker: Linux ends a worker with the thread
// that started it.
void Evaluator::evaluate(const std::vector<Candidate>& candidates,
                         const std::vector<Shape>& required, const Listener& listener) {
  load_problem();
  std::latch all_prepared(std::ssize(candidates));
  std::mutex alone;
  const auto work = [&](size_t index) {
    std::optional<Row> row;
    {
      const std::unique_ptr<std::latch, void (*)(std::latch*)> arrival(
          &all_prepared, [](std::latch* latch) { latch->count_down(); });
      const bool failed_at_edges = prepare(row.emplace(candidates[index], settings_), required);
      if (!row->ok()) {
        Evaluation evaluation = conclude(*row);
        evaluation.failed_at_edges = failed_at_edges;
        row.reset();
        const std::lock_guard lock(alone);
        listener.evaluated(index, std::move(evaluation));
        return;
      }
    }
    all_prepared.wait();
    const std::lock_guard lock(alone);
    if (listener.may_go_on()) {
      time(*row);
      listener.evaluated(index, conclude(*row));
    }
    row.reset();  // a driver's tidying up is work on the device too
  };
  std::vector<std::future<void>> jobs;
  jobs.reserve(candidates.size());
  try {
    for (size_t i = 0; i < candidates.size(); i++)
      jobs.push_back(std::async(std::launch::async, work, i));
  } catch (const std::system_error&) {
    all_prepared.count_down(std::ssize(candidates) - std::ssize(jobs));
    throw;
  }
  for (std::future<void>& job : jobs) job.get();
}

}  // namespace sgemm
