#include "check/speed/submission_timer.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/error.h"
#include "base/format.h"
#include "base/statistics.h"
#include "check/checker.h"
#include "harness/trial/candidates.h"
#include "report/table.h"

namespace sgemm::grader {
namespace {

constexpr size_t kFewestTurns = 5;
constexpr double kShortestMs = 1e-6;  // a worker may claim any time at all

struct FailedCall : KernelFault {
  explicit FailedCall(const Call& call)
      : KernelFault(plain_cause(call.status()), call.message()), hazards(call.hazards()) {}

  Hazards hazards;
};

std::vector<double> claimed_ms(const std::vector<CallTime>& calls) {
  std::vector<double> times;
  times.reserve(calls.size());
  for (const CallTime& call : calls) times.push_back(std::max(call.ms, kShortestMs));
  return times;
}

template <class Value>
void append(std::vector<Value>& values, const std::vector<Value>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

}  // namespace

SubmissionTimer::SubmissionTimer(const Rubric& rubric, const Settings& settings)
    : transfers_(rubric.counts_transfers()),
      scale_(*rubric.speed),
      settings_(for_timing(settings)),
      referee_(settings_, rubric.tolerance) {
  // Both may compile in their first call.
  CallTime clblast;
  const auto paper = referee_.set_timed(scale_.shape, clblast);
  if (!scale_.reference) return;
  reference_.emplace(*scale_.reference, settings_);
  try {
    reference_launch_ = reference_->plan(scale_.shape).launch;
    checked_call({calling(*reference_, reference_launch_), scale_.shape}, *paper);
  } catch (const KernelFault& fault) {
    throw InputError(formatted("the rubric's reference, {}, fails on {}: {}",
                               scale_.reference->name, to_string(scale_.shape), fault.what()));
  }
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): std::function frees it

Settings SubmissionTimer::for_timing(Settings settings) const {
  if (transfers_) settings.end_to_end = TransferMode::pageable;
  return settings;
}

SubmissionTimer::Caller SubmissionTimer::calling(Performer& performer, const Launch& launch) {
  return [&performer, launch](const Paper& paper) { return performer.call(launch, paper, false); };
}

CallTime SubmissionTimer::checked_call(const Entrant& entrant, const Paper& paper) {
  const Call call = entrant.call(paper);
  const bool excused = entrant.overruns && call.status() == Status::unsafe && call.values_right();
  if (call.status() != Status::ok && !excused) throw FailedCall(call);
  return call.time;
}

double SubmissionTimer::reference_ms(const Paper& paper) {
  try {
    Entrant reference{.shape = scale_.shape};
    reference.call = calling(*reference_, reference_launch_);
    return checked_call(reference, paper).ms;
  } catch (const KernelFault& fault) {
    throw MachineError(formatted("the reference kernel failed: {}", fault.what()));
  }
}

SubmissionTimer::Turns SubmissionTimer::take_turns(const Entrant& entrant, size_t fewest) {
  constexpr double kSlowMs = 1000;
  constexpr double kSecondsForEachTurn = 0.3;
  constexpr double kGoodEnough = 0.01;
  const HostClock clock;
  Turns turns;
  for (;;) {
    const auto paper = referee_.set_timed(scale_.shape, turns.clblast.emplace_back());
    const auto padded = entrant.shape == scale_.shape
                            ? nullptr
                            : referee_.set(entrant.shape, DataKind::uniform, GuardedEnd::start);
    // Whichever goes second finds the caches otherwise, so they swap.
    const bool reference_leads = turns.own.size() % 2 == 0;
    if (reference_ && reference_leads) turns.reference_ms.push_back(reference_ms(*paper));
    turns.own.push_back(checked_call(entrant, padded ? *padded : *paper));
    if (reference_ && !reference_leads) turns.reference_ms.push_back(reference_ms(*paper));

    const size_t taken = turns.own.size();
    if (turns.own.back().parent_ms >= kSlowMs && 2 * taken > fewest) return turns;
    if (taken >= fewest &&
        (taken >= 4 * fewest || clock.seconds() >= kSecondsForEachTurn * double(fewest) ||
         median_uncertainty(claimed_ms(turns.own)) <= kGoodEnough)) {
      return turns;
    }
  }
}

std::vector<Baseline> SubmissionTimer::measure_baselines() {
  constexpr Shape kTaste{256, 256, 256};
  constexpr double kLongestMs = 5000;
  std::vector<Baseline> baselines;
  std::vector<double> clblast_ms;
  for (const std::string name : {"naive", "tiled32", "reg64x32", "clblast"}) {
    const Candidate kernel = candidate_named(name);
    Performer performer(kernel, settings_);
    try {
      if (kernel.engine == Engine::clblast) {
        while (clblast_ms.size() < kFewestTurns) {
          CallTime call;
          referee_.set_timed(scale_.shape, call);
          clblast_ms.push_back(call.ms);
        }
        baselines.push_back({name, median(clblast_ms)});
        break;
      }
      const Launch launch = performer.plan(scale_.shape).launch;
      const auto taste = referee_.set(kTaste, DataKind::uniform, GuardedEnd::start);
      const double ms = checked_call({calling(performer, launch), kTaste}, *taste).ms;
      if (settings_.device.kind == DeviceKind::cpu &&
          ms * scale_.shape.flops() / kTaste.flops() > kLongestMs)
        continue;
      const Turns turns = take_turns({calling(performer, launch), scale_.shape}, 3);
      baselines.push_back({name, median(claimed_ms(turns.own))});
      append(clblast_ms, claimed_ms(turns.clblast));
    } catch (const KernelFault&) {
      continue;  // past this device's limits
    }
  }
  return baselines;
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): std::function frees it

// Fastest first. These calls also warm the worker up; none of them counts towards its time.
std::vector<LaunchUsed> SubmissionTimer::rank(Performer& performer, Entrant entrant,
                                              Record& record) {
  constexpr double kWithinReach = 1.5;
  constexpr int kRounds = 3;
  const std::vector<LaunchUsed>& all = record.candidates;
  std::vector<double> times(all.size(), HUGE_VAL);
  std::vector<bool> failed(all.size());
  for (int round = 0; round < kRounds; round++) {
    const auto paper = referee_.set(entrant.shape, DataKind::uniform, GuardedEnd::start);
    const double reach = kWithinReach * std::ranges::min(times);
    if (round > 0 && std::ranges::count_if(times, [&](double ms) { return ms <= reach; }) < 2)
      break;
    for (size_t i = 0; i < all.size(); i++) {
      if (failed[i] || times[i] > reach) continue;
      try {
        entrant.call = calling(performer, performer.recall(all[i]));
        times[i] = std::min(times[i], checked_call(entrant, *paper).ms);
      } catch (const KernelFault&) {
        failed[i] = true;
        times[i] = HUGE_VAL;
        if (std::ranges::count(failed, false) == 0) throw;
      }
    }
  }
  std::multimap<double, LaunchUsed> ordered;
  for (size_t i = 0; i < all.size(); i++) {
    if (!failed[i]) ordered.emplace(times[i], all[i]);
  }
  std::vector<LaunchUsed> ranked;
  for (const auto& [ms, launch] : ordered) {
    ranked.push_back(launch);
    if (all.size() > 1)
      record.speed.tried.push_back(formatted("{} ms: {}", figure(ms, 3), launch.options));
  }
  return ranked;
}

double SubmissionTimer::drift_of(const Turns& turns) const {
  return clblast_history_.empty()
             ? 0
             : median(claimed_ms(turns.clblast)) / median(clblast_history_) - 1;
}

void SubmissionTimer::measure(const Entrant& entrant, SpeedRecord& speed) {
  do {
    speed.measured_again = !speed.times_ms.empty();
    const size_t fewest = speed.measured_again ? 2 * kFewestTurns : kFewestTurns;
    Turns turns = take_turns(entrant, fewest);
    if (std::abs(drift_of(turns)) > kMostDrift) {
      Turns again = take_turns(entrant, fewest);
      if (std::abs(drift_of(again)) < std::abs(drift_of(turns))) turns = std::move(again);
    }
    speed.drift = drift_of(turns);
    clblast_history_.push_back(median(claimed_ms(turns.clblast)));
    append(speed.times_ms, claimed_ms(turns.own));
    append(speed.clblast_ms, claimed_ms(turns.clblast));
    append(speed.reference_ms, turns.reference_ms);
    if (speed.flags.empty())
      speed.flags = suspicions(turns.own, turns.clblast, entrant.shape, settings_.device,
                               entrant.moves_inputs);
  } while (!speed.measured_again && near_threshold(speed_figures(speed, scale_), scale_));
}

void SubmissionTimer::time(const Candidate& kernel, const Settings& sandbox, Record& record) {
  ShapeRecord& shape = record.on(scale_.shape);
  const bool overruns = (record.hazards | shape.hazards).overrun;
  Performer performer(kernel, for_timing(overruns ? without_guard_pages(sandbox) : sandbox));
  Entrant entrant{nullptr, shape.run_as, overruns};
  try {
    const std::vector<LaunchUsed> ranked = rank(performer, entrant, record);
    for (const LaunchUsed& launch : ranked) {
      try {
        entrant.call = calling(performer, performer.recall(launch));
        measure(entrant, record.speed);
        record.launch = shape.launch = launch;
        record.candidates = {launch};
        return;
      } catch (const KernelFault&) {
        record.speed = {.tried = record.speed.tried};
        if (&launch == &ranked.back()) throw;
      }
    }
  } catch (const KernelFault& fault) {
    fail_timed_shape(fault, scale_.shape, record);
    if (shape.hazards.any() && !record.hazards.any() && performer.is_regular(shape.run_as)) {
      record.hazards = shape.hazards;
      record.message = shape.message;
    }
  }
}

void SubmissionTimer::time_calls(const Caller& caller, Record& record) {
  const Entrant entrant{caller, scale_.shape,
                        (record.hazards | record.on(scale_.shape).hazards).overrun, true};
  checked_call(entrant, *referee_.set(scale_.shape, DataKind::uniform, GuardedEnd::start));
  measure(entrant, record.speed);
}

void fail_timed_shape(const KernelFault& fault, const Shape& shape, Record& record) {
  ShapeRecord& failed = record.on(shape);
  failed.status = fault.status();
  failed.message = formatted("in a timed run, {}", fault.what());
  failed.values_right = false;
  if (const auto* call = dynamic_cast<const FailedCall*>(&fault))
    failed.hazards = failed.hazards | call->hazards;
  record.speed = {};
  record.candidates.clear();
  record.host_timing.clear();
}

bool awaits_timing(const Record& record, const Rubric& rubric) {
  if ((record.candidates.empty() && record.host_timing.empty()) || !rubric.speed) return false;
  return !record.timed() ||
         (!record.speed.measured_again &&
          near_threshold(speed_figures(record.speed, *rubric.speed), *rubric.speed));
}

}  // namespace sgemm::grader
