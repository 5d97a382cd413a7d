#include "study/study.h"

#include <algorithm>

#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "study/winner.h"
#include "study/winners_manifest.h"
#include "target/making.h"

namespace sgemm {
namespace {

[[noreturn]] void refuse_empty_space(const std::vector<std::string>& reasons) {
  throw InputError(
      formatted("no configuration is left to try; give other values with --param, or loosen what "
                "rules them out:\n  {}",
                join(reasons, "\n  ")));
}

Variables original_parameters(const TuningTarget& target) {
  Variables parameters;
  for (const Axis& axis : target.axes) {
    const auto found = target.original_values.find(axis.name);
    if (found != target.original_values.end()) parameters.insert(*found);
  }
  return parameters;
}

void announce_axes(const TuningTarget& target, Progress& progress) {
  std::vector<std::string> ranges;
  for (const Axis& axis : target.axes) {
    if (axis.values.size() > 1)
      ranges.push_back(
          formatted("{} ({} to {})", axis.name, axis.values.front(), axis.values.back()));
  }
  if (!ranges.empty())
    progress.announce(
        formatted("tuning {}; if it is stopped, the same command goes on", join(ranges, ", ")));
}

void add_advice(const TuningTarget& target, TuningResult& result) {
  if (result.axes.empty()) {
    result.notes.emplace_back(
        "The kernel has nothing to tune: give its tile sizes names, as in #define TILE 32.");
  }
  const auto at_edges =
      std::count_if(result.evaluations.begin(), result.evaluations.end(),
                    [](const Evaluation& other) { return other.failed_at_edges; });
  if (at_edges > 0 && target.original.engine == Engine::file) {
    result.notes.push_back(
        formatted("{} of the configurations failed at another size, where the original is right; "
                  "--pad or --size-only lets them compete.",
                  at_edges));
  }
}

StudyRecords open_records(const TuningTarget& target, const StudyOptions& options,
                          const Settings& settings) {
  if (!target.space().after(std::nullopt)) refuse_empty_space(target.constraints);
  create_folder(options.journal.parent_path());
  const bool is_shard = !options.journal_of_whole.empty();
  return {Journal(options.journal, is_shard ? Journal::Use::own : Journal::Use::shared),
          is_shard ? std::optional(Journal(options.journal_of_whole, Journal::Use::read_only))
                   : std::nullopt,
          study_key(target, settings.device, options), settings.timeout_seconds,
          target.undefined_values};
}

}  // namespace

std::string study_key(const TuningTarget& target, const DeviceInfo& device,
                      const StudyOptions& options) {
  const Manifest& manifest = target.original.manifest;
  const Shape& shape = options.shape;
  const Storage storage = storage_of(manifest);
  std::vector<std::string> parts = {
      target.code_identity,
      manifest.entry,
      join(manifest.arguments, ";"),
      join(manifest.local, ";"),
      join(manifest.global, ";"),
      join(manifest.constraints, ";"),
      formatted("{} {} {} {}", manifest.layout.has_value(), storage[kA], storage[kB], storage[kC]),
      device.name,
      device.platform,
      device.driver,
      device.architecture,
      std::to_string(device.compute_units),
      formatted("{} {} {} {}", shape.m, shape.n, shape.k, shape.batch),
      options.size_only ? "size only" : "other shapes"};
  const Manifest rest{.defines = manifest.defines,
                      .pad = manifest.pad,
                      .infers_pad = manifest.infers_pad,
                      .buffers = manifest.buffers,
                      .before = manifest.before,
                      .after = manifest.after};
  if (rest != Manifest{}) parts.push_back(format_manifest(rest));
  return digest(parts);
}

Study::Study(TuningTarget target, StudyOptions options, Settings settings, Progress& progress)
    : target_(std::move(target)),
      options_(std::move(options)),
      settings_(std::move(settings)),
      progress_(progress),
      records_(open_records(target_, options_, settings_)) {
  records_.catch_up();
  if (records_.damaged_lines() > 0)
    progress.announce(formatted("warning: passed over {} of {}",
                                counted(records_.damaged_lines(), "damaged line"),
                                options_.journal.string()));
}

void Study::measure_original() {
  if (records_.original()) return;
  DeviceQueue(settings_.device, progress_).take_turn([&] {
    records_.catch_up();
    if (records_.original()) return;
    records_.add(Evaluator(settings_, options_.shape, progress_)
                     .evaluate_original(target_.original, target_.original_values,
                                        target_.local_is_unsaid()));
  });
}

Exploration& Study::exploration() {
  if (!exploration_) {
    if (!records_.original())
      throw InputError(
          formatted("{} has no record of the original kernel; remove the folder of the shards, and "
                    "run them again",
                    quote(options_.journal.string())));
    Original& original = original_.emplace(*records_.original());
    settle_axes(target_, original.evaluation.launch(), original.local_is_free, settings_.device);
    original.evaluation.parameters = original_parameters(target_);
    if (const Evaluation& evaluation = original.evaluation; !evaluation.outcome.ok())
      progress_.announce(formatted("warning: the original is {}: {}",
                                   to_string(evaluation.outcome.status()),
                                   evaluation.outcome.message));
    announce_axes(target_, progress_);
    exploration_.emplace(target_, original, options_, settings_.device, progress_);
  }
  exploration_->absorb_new(records_);
  return *exploration_;
}

void Study::search(const std::vector<DeviceInfo>& devices) {
  Exploration& shared = exploration();
  side_by_side(devices.size(), [&](size_t i, const std::atomic<bool>& failed) {
    Settings own = settings_;
    own.device = devices[i];
    shared.run(records_, own, failed);
  });
}

void Study::take_in_news() { records_.catch_up(false); }

std::vector<Variables> Study::propose(size_t count) { return exploration().next_batch(count); }

TuningResult Study::conclude(FinalFrom source) {
  TuningResult result = exploration().result();
  if (result.evaluations.empty() && options_.shard.count == 1) {
    std::vector<std::string> reasons;
    reasons.reserve(result.dropped.size());
    for (const auto& entry : result.dropped) reasons.push_back(entry.first);
    refuse_empty_space(reasons);
  }
  add_advice(target_, result);
  if (source == FinalFrom::shards) {
    choose_among_finals(records_.finals(), result);
  } else {
    choose_winner(target_, options_, source == FinalFrom::device ? &settings_ : nullptr, records_,
                  progress_, result);
  }
  if (result.best && target_.original.engine == Engine::file)
    result.launch = winners_manifest(target_, result, exploration_->launch_rule());
  return result;
}

}  // namespace sgemm
