#include "study/study.h"

#include <algorithm>

#include "core/digest.h"
#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "study/exploration.h"
#include "study/final.h"
#include "subject/settling.h"

namespace sgemm {
namespace {

[[noreturn]] void refuse_empty_space(const std::vector<std::string>& reasons) {
  throw InputError(
      formatted("no configuration is left to try; give other values with --param, or loosen what "
                "rules them out:\n  {}",
                join(reasons, "\n  ")));
}

Variables original_parameters(const Subject& subject) {
  Variables parameters;
  for (const Axis& axis : subject.axes) {
    const auto found = subject.original_values.find(axis.name);
    if (found != subject.original_values.end()) parameters.insert(*found);
  }
  return parameters;
}

void announce_axes(const Subject& subject, Progress& progress) {
  std::vector<std::string> ranges;
  for (const Axis& axis : subject.axes) {
    if (axis.values.size() > 1)
      ranges.push_back(
          formatted("{} ({} to {})", axis.name, axis.values.front(), axis.values.back()));
  }
  if (!ranges.empty())
    progress.announce(
        formatted("tuning {}; if it is stopped, the same command goes on", join(ranges, ", ")));
}

// The search's times come from different moments, so those that are anywhere near go to the final.
std::vector<Entrant> choose_entrants(const TuningResult& result, const Subject& subject,
                                     const StudyOptions& options) {
  constexpr size_t kMostFinalists = 5;
  constexpr double kNear = 1.5;
  std::vector<const Evaluation*> ranked;
  for (const Evaluation& evaluation : result.evaluations) {
    if (evaluation.status == Status::ok) ranked.push_back(&evaluation);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](const Evaluation* a, const Evaluation* b) {
    return a->median_ms() < b->median_ms();
  });
  const Evaluation& original = result.original->evaluation;
  std::vector<Entrant> entrants;
  bool original_may_win = false;
  for (const Evaluation* evaluation : ranked) {
    if (evaluation->parameters == original.parameters) {
      original_may_win = true;
    } else if (entrants.size() < kMostFinalists &&
               *evaluation->median_ms() <= kNear * *ranked.front()->median_ms()) {
      entrants.push_back({{evaluation->parameters},
                          subject.configured(evaluation->parameters, evaluation->launch)});
    }
  }
  if (ranked.empty()) return entrants;
  const auto is_incumbent = [&](const Entrant& entrant) {
    return entrant.row.parameters == options.incumbent;
  };
  if (original.status == Status::ok) {
    entrants.push_back({{original.parameters, true, original_may_win}, subject.original});
    entrants.back().contender.manifest = overlay(subject.original.manifest, original.launch);
  }
  if (options.incumbent && std::none_of(entrants.begin(), entrants.end(), is_incumbent))
    entrants.push_back(
        {{*options.incumbent, false, false}, subject.configured(*options.incumbent)});
  return entrants;
}

// Enough for eight calls of the original, which is often the slowest, within reason.
double seconds_for_each(const TuningResult& result, const Budget& budget, size_t entrants) {
  const double call_seconds = result.original->evaluation.median_ms().value_or(0) / 1e3;
  const double usual = std::clamp(8 * call_seconds, 1.5, 5.0);
  if (!budget.seconds) return usual;
  return std::min(usual, (1 - kSearchShare) * *budget.seconds / double(entrants + 1));
}

void take_back_failures(const Final& final, TuningResult& result) {
  for (const Finalist& row : final.rows) {
    if (row.status == Status::ok) continue;
    const auto fail = [&](Evaluation& evaluation) {
      if (evaluation.parameters != row.parameters) return;
      evaluation.status = row.status;
      evaluation.message = row.message;
    };
    std::for_each(result.evaluations.begin(), result.evaluations.end(), fail);
    fail(result.original->evaluation);
  }
}

void add_advice(const Subject& subject, TuningResult& result) {
  if (result.axes.empty()) {
    result.notes.emplace_back(
        "The kernel has nothing to tune: give its tile sizes names, as in #define TILE 32.");
  }
  const auto at_edges =
      std::count_if(result.evaluations.begin(), result.evaluations.end(),
                    [](const Evaluation& other) { return other.failed_at_edges; });
  if (at_edges > 0 && subject.original.engine == Engine::file) {
    result.notes.push_back(formatted(
        "{} failed at another size, where the original is right; --size-only would let them try.",
        at_edges));
  }
}

// A launch that probes found holds for the winner's numbers alone, unless its rule has been learnt.
Manifest winners_manifest(const Subject& subject, const TuningResult& result,
                          const LaunchRule& rule) {
  const Variables& best = result.best->parameters;
  const auto winner =
      std::find_if(result.evaluations.begin(), result.evaluations.end(),
                   [&](const Evaluation& other) { return other.parameters == best; });
  const bool given = !subject.original.manifest.global.empty();
  const std::optional<Manifest> general = given ? std::nullopt : rule.general_launch();
  Manifest launch = general.value_or(winner->launch);
  // One on the sizes that was given for this search alone would bar the kernel from other sizes.
  launch.constraints = subject.original.manifest.constraints;
  std::remove_copy_if(subject.constraints.begin(), subject.constraints.end(),
                      std::back_inserter(launch.constraints), names_a_size);
  const Contender contender = subject.configured(best, launch);
  Manifest manifest = contender.manifest;
  // What is left of a constraint on the local size alone says nothing.
  std::erase_if(manifest.constraints,
                [](const std::string& text) { return Expression(text).holds({}); });
  for (const Axis& axis : subject.axes) {
    if (!contender.defines.contains(axis.name)) continue;
    if (!given && !general) {
      manifest.constraints.push_back(formatted("{} == {}", axis.name, best.at(axis.name)));
    } else if (!subject.proposed) {
      manifest.parameters[axis.name] = axis.values;
    }
  }
  return manifest;
}

}  // namespace

std::string study_key(const Subject& subject, const DeviceInfo& device,
                      const StudyOptions& options) {
  const Manifest& manifest = subject.original.manifest;
  const Shape& shape = options.shape;
  const Storage storage = storage_of(manifest);
  return digest(
      {subject.code_identity, manifest.entry, join(manifest.arguments, ";"),
       join(manifest.local, ";"), join(manifest.global, ";"), join(manifest.constraints, ";"),
       formatted("{} {} {} {}", manifest.layout.has_value(), storage[kA], storage[kB], storage[kC]),
       device.name, device.platform, device.driver, device.architecture,
       std::to_string(device.compute_units),
       formatted("{} {} {} {}", shape.m, shape.n, shape.k, shape.batch),
       options.size_only ? "size only" : "other shapes"});
}

TuningResult run_study(Subject subject, const StudyOptions& options, const Settings& settings,
                       Progress& progress) {
  if (!subject.space().after(std::nullopt)) refuse_empty_space(subject.constraints);
  create_folder(options.journal.parent_path());
  Ledger ledger(Journal(options.journal, study_key(subject, settings.device, options),
                        settings.timeout_seconds),
                subject.undefined_values);
  DeviceQueue queue(settings.device, progress);
  Bench bench(settings, options.shape, progress);
  queue.take_turn([&] {
    ledger.catch_up();
    if (ledger.original()) return;
    ledger.add(bench.evaluate_original(subject.original, subject.original_values,
                                       subject.local_is_unsaid()));
  });
  if (ledger.damaged_lines() > 0) {
    progress.announce(formatted("warning: passed over {} damaged line(s) of {}",
                                ledger.damaged_lines(), options.journal.string()));
  }
  Original original = *ledger.original();
  settle_axes(subject, original.evaluation.launch, original.local_is_free, settings.device);
  original.evaluation.parameters = original_parameters(subject);
  if (const Evaluation& evaluation = original.evaluation; evaluation.status != Status::ok) {
    progress.announce(formatted("warning: the original is {}: {}", to_string(evaluation.status),
                                evaluation.message));
  }

  announce_axes(subject, progress);
  Exploration exploration(subject, original, options, settings.device, progress);
  exploration.run(ledger, queue, bench);
  TuningResult result = exploration.result();
  if (result.evaluations.empty()) {
    std::vector<std::string> reasons;
    for (const auto& entry : result.dropped) reasons.push_back(entry.first);
    refuse_empty_space(reasons);
  }

  add_advice(subject, result);

  // If every finalist fails the full checks, the next few get their chance.
  while (result.final.winner() == nullptr) {
    const std::vector<Entrant> entrants = choose_entrants(result, subject, options);
    if (entrants.empty()) return result;
    const auto fits = [&](const Final& final) { return stands_for(final, entrants); };
    queue.take_turn([&] {
      ledger.catch_up();
      if (std::any_of(ledger.finals().begin(), ledger.finals().end(), fits)) return;
      progress.announce(formatted("measuring the {} finalist(s) side by side", entrants.size()));
      Settings timing = settings;
      timing.budget_seconds = seconds_for_each(result, options.budget, entrants.size());
      ledger.add(run_final(entrants, options.shape, original.coverage,
                           exploration.required_shapes(), timing, progress));
    });
    result.final = *std::find_if(ledger.finals().begin(), ledger.finals().end(), fits);
    take_back_failures(result.final, result);
  }
  result.best = {result.final.winner()->parameters, *result.final.winner()->median_ms};
  if (subject.original.engine == Engine::file)
    result.launch = winners_manifest(subject, result, exploration.launch_rule());
  return result;
}

}  // namespace sgemm
