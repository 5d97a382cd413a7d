#include "study/study.h"

#include <algorithm>

#include "core/digest.h"
#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/parallel.h"
#include "core/strings.h"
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

Ledger open_ledger(const Subject& subject, const StudyOptions& options, const Settings& settings) {
  if (!subject.space().after(std::nullopt)) refuse_empty_space(subject.constraints);
  create_folder(options.journal.parent_path());
  const std::string key = study_key(subject, settings.device, options);
  const auto open = [&](const std::filesystem::path& path, Journal::Use use) {
    return Journal(path, key, settings.timeout_seconds, use);
  };
  if (options.journal_of_whole.empty())
    return {open(options.journal, Journal::Use::shared), std::nullopt, subject.undefined_values};
  return {open(options.journal, Journal::Use::own),
          open(options.journal_of_whole, Journal::Use::read_only), subject.undefined_values};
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

Study::Study(Subject subject, StudyOptions options, Settings settings, Progress& progress)
    : subject_(std::move(subject)),
      options_(std::move(options)),
      settings_(std::move(settings)),
      progress_(progress),
      ledger_(open_ledger(subject_, options_, settings_)) {
  ledger_.catch_up();
  if (ledger_.damaged_lines() > 0)
    progress.announce(formatted("warning: passed over {} of {}",
                                counted(ledger_.damaged_lines(), "damaged line"),
                                options_.journal.string()));
}

void Study::measure_original() {
  if (ledger_.original()) return;
  DeviceQueue(settings_.device, progress_).take_turn([&] {
    ledger_.catch_up();
    if (ledger_.original()) return;
    ledger_.add(Bench(settings_, options_.shape, progress_)
                    .evaluate_original(subject_.original, subject_.original_values,
                                       subject_.local_is_unsaid()));
  });
}

Exploration& Study::exploration() {
  if (!exploration_) {
    if (!ledger_.original())
      throw InputError(
          formatted("{} lacks the original; remove the folder of the shards, and run them again",
                    quote(options_.journal.string())));
    Original& original = original_.emplace(*ledger_.original());
    settle_axes(subject_, original.evaluation.launch, original.local_is_free, settings_.device);
    original.evaluation.parameters = original_parameters(subject_);
    if (const Evaluation& evaluation = original.evaluation; evaluation.status != Status::ok)
      progress_.announce(formatted("warning: the original is {}: {}", to_string(evaluation.status),
                                   evaluation.message));
    announce_axes(subject_, progress_);
    exploration_.emplace(subject_, original, options_, settings_.device, progress_);
  }
  exploration_->absorb_new(ledger_);
  return *exploration_;
}

void Study::search(const std::vector<DeviceInfo>& devices) {
  Exploration& shared = exploration();
  side_by_side(devices.size(), [&](size_t i, const std::atomic<bool>& failed) {
    Settings own = settings_;
    own.device = devices[i];
    shared.run(ledger_, own, failed);
  });
}

void Study::take_in_news() { ledger_.catch_up(false); }

std::vector<Variables> Study::propose(size_t count) { return exploration().next_batch(count); }

TuningResult Study::conclude(FinalFrom source) {
  TuningResult result = exploration().result();
  if (result.evaluations.empty() && options_.shard.count == 1) {
    std::vector<std::string> reasons;
    reasons.reserve(result.dropped.size());
    for (const auto& entry : result.dropped) reasons.push_back(entry.first);
    refuse_empty_space(reasons);
  }
  add_advice(subject_, result);
  if (source == FinalFrom::shards) {
    choose_among_finals(ledger_.finals(), result);
  } else {
    choose_winner(subject_, options_, source == FinalFrom::device ? &settings_ : nullptr, ledger_,
                  progress_, result);
  }
  if (result.best && subject_.original.engine == Engine::file)
    result.launch = winners_manifest(subject_, result, exploration_->launch_rule());
  return result;
}

}  // namespace sgemm
