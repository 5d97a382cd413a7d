#include "study/study.h"

#include <algorithm>

#include "core/digest.h"
#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "study/exploration.h"
#include "study/selection.h"
#include "study/winners_manifest.h"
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

  choose_winner(subject, options, settings, ledger, queue, progress, result);
  if (result.best && subject.original.engine == Engine::file)
    result.launch = winners_manifest(subject, result, exploration.launch_rule());
  return result;
}

}  // namespace sgemm
