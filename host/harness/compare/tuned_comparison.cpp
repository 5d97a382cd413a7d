#include "harness/compare/tuned_comparison.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/device/nvidia.h"
#include "engine/model/split_plan.h"
#include "engine/profile/rates.h"
#include "harness/trial/candidates.h"

namespace sgemm {

TuningStore open_tunings(Progress& progress) {
  TuningStore store;
  for (const std::string& warning : store.warnings()) progress.announce(warning);
  return store;
}

void add_tuned_baseline(std::vector<Candidate>& candidates, const TuningStore& store,
                        const DeviceInfo& device, const std::vector<Shape>& shapes) {
  if (std::any_of(shapes.begin(), shapes.end(), [&](const Shape& shape) {
        return !store.find(kBaselineName, device, shape).empty();
      }))
    candidates.push_back({.name = std::string(kTunedBaselineName), .engine = Engine::clblast});
}

TunedComparison::TunedComparison(Settings settings, std::optional<TuningStore> store,
                                 Progress& progress)
    : settings_(std::move(settings)), store_(std::move(store)), progress_(progress) {}

std::vector<Outcome> TunedComparison::run(const std::vector<Candidate>& candidates,
                                          const Workload& workload, const ResultSink& sink) {
  std::vector<StoredTunings> all;
  all.reserve(candidates.size());
  for (const Candidate& candidate : candidates) all.push_back(stored_for(candidate, workload));

  std::vector<Outcome> outcomes;
  for (bool again = true; again;) {
    outcomes = comparison_with(candidates, all).run(workload, sink);
    again = false;
    for (size_t i = 0; i < all.size(); i++) {
      // These come of the size, the user's limit or the machine, and are no fault of a tuning's.
      const Status status = outcomes[i].status();
      const bool excused = status == Status::unsupported ||
                           (status == Status::timeout && settings_.timeout_seconds) ||
                           outcomes[i].cause == Cause::outside_kill;
      if (all[i].current() == nullptr || status == Status::ok || excused) continue;
      all[i].failures.push_back(formatted("{}: {}", to_string(status), outcomes[i].message));
      again = true;
    }
  }
  for (size_t i = 0; i < all.size(); i++) {
    Outcome& outcome = outcomes[i];
    if (outcome.ok()) set_aside(all[i]);
    if (const FoundTuning* used = all[i].current()) {
      outcome.tuning = describe(*used, settings_.device);
    } else if (candidates[i].name == kTunedBaselineName && candidates[i].built_in) {
      outcome.notes.emplace_back("it has no tuning for this class of shapes, and ran as shipped");
    }
  }
  return outcomes;
}

// A -D of the user's is a change to the defaults, which a tuning might not go with.
TunedComparison::StoredTunings TunedComparison::stored_for(const Candidate& candidate,
                                                           const Workload& workload) const {
  const Shape& shape = workload.shape;
  if (!store_ || !candidate.built_in || !candidate.defines.empty()) return {};
  if (candidate.name == kTunedBaselineName)
    return {store_->find(kBaselineName, settings_.device, shape)};
  const DeviceInfo& device = settings_.device;
  const OperandLayout layout =
      dense_layout(shape, workload.transposed[kA], workload.transposed[kB]);
  if (!candidate.is_library() || !is_tunable_layout(shape, layout)) return {};
  if (candidate.engine != Engine::automatic) return {store_->find(candidate.name, device, shape)};
  const bool takes_split =
      split_is_faster(device, machine_for(device), shape, may_have_wgmma(device), layout);
  return {store_->find(takes_split ? "split" : "fast", device, shape)};
}

// Workers are kept for as long as the rows and their tunings stay the same.
Comparison& TunedComparison::comparison_with(std::vector<Candidate> tuned,
                                             const std::vector<StoredTunings>& all) {
  for (size_t i = 0; i < all.size(); i++) {
    if (const FoundTuning* found = all[i].current())
      tuned[i].defines = to_defines(found->tuning.parameters);
  }
  const auto same = [](const Candidate& a, const Candidate& b) {
    return a.name == b.name && a.manifest.entry == b.manifest.entry && a.defines == b.defines;
  };
  if (!comparison_ || !std::ranges::equal(tuned, in_use_, same))
    comparison_.emplace(tuned, settings_, progress_);
  in_use_ = std::move(tuned);
  return *comparison_;
}

void TunedComparison::set_aside(const StoredTunings& stored) {
  for (size_t i = 0; i < stored.failures.size(); i++) {
    const FoundTuning& found = stored.tunings[i];
    const std::string reason = formatted(
        "the tuning of {} ({}; driver {}) fails its check with driver {}: {}", found.tuning.kernel,
        describe(found, settings_.device), one_line(found.tuning.driver), settings_.device.driver,
        one_line(stored.failures[i]));
    std::string fate;
    try {
      fate = "It is set aside until you remove " +
             store_->set_aside(found.tuning, settings_.device, reason).string();
    } catch (const MachineError& error) {
      fate = formatted("It is set aside for this run alone ({})", error.what());
    }
    progress_.announce(formatted("warning: {}\n{}; `sgemm tune {}` finds a new one", reason, fate,
                                 found.tuning.kernel));
  }
}

}  // namespace sgemm
