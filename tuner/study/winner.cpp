#include "study/winner.h"

#include <algorithm>

#include "base/format.h"
#include "harness/races/simulator.h"
#include "study/final.h"

namespace sgemm {
namespace {

// The search's times come from different moments, so those that are anywhere near go to the final.
std::vector<Finalist> choose_finalists(const TuningResult& result, const TuningTarget& target,
                                       const StudyOptions& options) {
  constexpr size_t kMostFinalists = 5;
  constexpr double kNear = 1.5;
  std::vector<const Evaluation*> ranked;
  for (const Evaluation& evaluation : result.evaluations) {
    if (evaluation.outcome.ok()) ranked.push_back(&evaluation);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const Evaluation* a, const Evaluation* b) {
    return a->median_ms() < b->median_ms();
  });
  const Evaluation& original = result.original->evaluation;
  std::vector<Finalist> finalists;
  bool original_may_win = false;
  for (const Evaluation* evaluation : ranked) {
    if (evaluation->parameters == original.parameters) {
      original_may_win = true;
    } else if (finalists.size() < kMostFinalists &&
               *evaluation->median_ms() <= kNear * *ranked.front()->median_ms()) {
      finalists.push_back(
          {.parameters = evaluation->parameters,
           .candidate = target.configured(evaluation->parameters, evaluation->launch())});
    }
  }
  if (ranked.empty()) return finalists;
  const auto is_incumbent = [&](const Finalist& finalist) {
    return finalist.parameters == options.incumbent;
  };
  if (original.outcome.ok()) {
    finalists.push_back({original.parameters, true, original_may_win, {}, target.original});
    finalists.back().candidate.manifest = overlay(target.original.manifest, original.launch());
  }
  if (options.incumbent && std::none_of(finalists.begin(), finalists.end(), is_incumbent))
    finalists.push_back(
        {*options.incumbent, false, false, {}, target.configured(*options.incumbent)});
  return finalists;
}

// Enough for eight calls of the original, which is often the slowest, within reason.
double seconds_for_each(const TuningResult& result, const Budget& budget, size_t finalists) {
  const double call_seconds = result.original->evaluation.median_ms().value_or(0) / 1e3;
  const double usual = std::clamp(8 * call_seconds, 1.5, 5.0);
  if (!budget.seconds) return usual;
  return std::min(usual, (1 - kSearchShare) * *budget.seconds / double(finalists + 1));
}

void take_back_failures(const Final& final, TuningResult& result) {
  for (const Finalist& row : final.rows) {
    if (row.outcome.ok()) continue;
    const auto fail = [&](Evaluation& evaluation) {
      if (evaluation.parameters == row.parameters)
        evaluation.outcome = failed(evaluation.outcome, row.outcome.cause, row.outcome.message);
    };
    std::for_each(result.evaluations.begin(), result.evaluations.end(), fail);
    fail(result.original->evaluation);
  }
}

void take_winner(TuningResult& result) {
  const Final& final = result.final;
  result.best = {final.winner()->parameters, *final.winner()->median_ms()};
  for (const std::string& gap : final.unchecked)
    result.notes.push_back("Not checked: " + gap + ".");
  if (final.checker_version != kCheckerVersion)
    result.notes.emplace_back(
        "Another version of sgemm checked this winner. The same command without --shard checks it "
        "again.");
}

}  // namespace

void choose_winner(const TuningTarget& target, const StudyOptions& options,
                   const Settings* settings, StudyRecords& records, Progress& progress,
                   TuningResult& result) {
  // If every finalist fails the full checks, the next few get their chance.
  while (result.final.winner() == nullptr) {
    const std::vector<Finalist> finalists = choose_finalists(result, target, options);
    if (finalists.empty()) return;
    const bool has_oclgrind =
        settings != nullptr && target.original.engine == Engine::file && !find_oclgrind().empty();
    const auto fits = [&](const Final& final) {
      return final.checker_version == kCheckerVersion && (final.had_oclgrind || !has_oclgrind) &&
             stands_for(final, finalists);
    };
    if (std::ranges::none_of(records.finals(), fits)) {
      if (settings == nullptr) return;
      DeviceQueue(settings->device, progress).take_turn([&] {
        records.catch_up();
        if (std::ranges::any_of(records.finals(), fits)) return;
        progress.announce(
            finalists.size() == 1
                ? "measuring the finalist"
                : formatted("measuring the {} finalists side by side", finalists.size()));
        Settings timing = *settings;
        timing.budget_seconds = seconds_for_each(result, options.budget, finalists.size());
        // Only the winner needs it, but where a whole final has failed it saves timing the next.
        timing.checks_races = !result.final.rows.empty();
        records.add(run_final(finalists, options.shape, target.original, result.original->coverage,
                              required_shapes(*result.original, options), timing, progress));
      });
    }
    // The latest had the most checks.
    result.final = *std::find_if(records.finals().rbegin(), records.finals().rend(), fits);
    take_back_failures(result.final, result);
  }
  take_winner(result);
}

void choose_among_finals(const std::vector<Final>& finals, TuningResult& result) {
  for (const Final& final : finals) take_back_failures(final, result);
  std::vector<Final> standing;
  std::ranges::copy_if(finals, std::back_inserter(standing), [&](const Final& final) {
    return final.winner() != nullptr &&
           std::ranges::any_of(result.evaluations, [&](const Evaluation& evaluation) {
             return evaluation.outcome.ok() && evaluation.parameters == final.winner()->parameters;
           });
  });
  if (standing.empty()) return;
  // CLBlast took turns with each, so the ratio cancels what differs between their machines.
  const bool has_ratios = std::ranges::all_of(
      standing, [](const Final& final) { return final.clblast_ms.has_value(); });
  result.final = *std::ranges::min_element(standing, {}, [&](const Final& final) {
    return *final.winner()->median_ms() / (has_ratios ? *final.clblast_ms : 1);
  });
  take_winner(result);
  if (standing.size() > 1)
    result.notes.emplace_back(
        "Each shard compared only its own finalists, and this is the best of their winners. The "
        "same command "
        "without --shard compares them all side by side.");
}

}  // namespace sgemm
