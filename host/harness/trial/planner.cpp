#include "harness/trial/planner.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/launch/readings.h"
#include "harness/trial/candidates.h"
#include "harness/trial/probing.h"

namespace sgemm {
namespace {

std::string describe(const Inference& inference) {
  switch (inference.evidence) {
    case Evidence::verified:
      return "inferred on " + to_string(inference.shape);
    case Evidence::covers:
      return "inferred: it covers C, but no launch gave right values";
    default:
      return "guessed: every probe crashed or wrote nothing";
  }
}

// Says which kernels of the file the table does not stand for.
void note_other_entries(const std::vector<Launch>& readings,
                        const std::vector<Signature>& signatures, Plan& plan) {
  const std::string& entry = plan.launch.signature.entry;
  if (readings.front().signature.entry != entry) {
    plan.notes.push_back(formatted("{} was tried first, and was right under no launch",
                                   readings.front().signature.entry));
  }
  std::vector<std::string> others;
  for (const Signature& signature : signatures) {
    if (signature.entry != entry && global_pointers(signature) == 3)
      others.push_back(signature.entry);
  }
  if (!others.empty())
    plan.notes.push_back(
        formatted("these figures are of {}; --entry chooses {}", entry, join(others, " or ")));
}

}  // namespace

Planner::Planner(const Candidate& candidate, const Settings& settings)
    : candidate_(candidate),
      settings_(settings),
      constants_(find_constants(compiled_text(candidate), candidate.manifest.entry).values),
      clues_(find_clues(compiled_text(candidate))) {
  constants_.merge(device_limits(settings.device));
}

void Planner::require_constraints(const Shape& shape) const {
  const Manifest& manifest = candidate_.manifest;
  if (const auto broken =
          broken_constraint(manifest, launch_variables(constants_, shape, storage_of(manifest)))) {
    throw KernelFault(Cause::refused, "the manifest's constraint does not hold: " + *broken);
  }
}

Plan Planner::plan(const std::vector<Signature>& signatures, const Shape& shape,
                   Progress& progress) {
  const Manifest& manifest = candidate_.manifest;
  const std::vector<Launch> readings = possible_readings(signatures, manifest, settings_.device);
  Plan plan{readings.front()};
  if (manifest.global.empty()) {
    plan = inferred_plan(readings, signatures, shape, progress);
  } else if (!candidate_.built_in) {
    const BoundLaunch bound = bind_launch(plan.launch, constants_, shape);
    plan.description = formatted(
        "{} ({} work-items, in groups {})", to_options(plan.launch), format_range(bound.global),
        bound.local.empty() ? "of the driver's choice" : "of " + format_range(bound.local));
  }
  std::string defines;
  for (const auto& [name, value] : candidate_.defines)
    defines += formatted("-D {}={} ", name, value);
  plan.description = std::string(trim(defines + plan.description));

  if (manifest.entry.empty()) note_other_entries(readings, signatures, plan);
  if (const auto matrix = transposed_input(plan.launch.by_columns)) {
    plan.notes.push_back(
        formatted("the kernel is given {} transposed, and its time leaves the transposing out",
                  name_of(*matrix)));
  }
  return plan;
}

Plan Planner::inferred_plan(const std::vector<Launch>& readings,
                            const std::vector<Signature>& signatures, const Shape& shape,
                            Progress& progress) {
  const Manifest& manifest = candidate_.manifest;
  const bool one_size = takes_one_size(readings.front().arguments);
  const std::vector<Shape> shapes = probe_shapes(clues_, shape, one_size);
  // The easier shapes are probed only after a failure on the first.
  auto known = std::find_if(probings_.begin(), probings_.end(), [&](const Probing& probing) {
    const auto* inference = std::get_if<Inference>(&probing.second);
    return probing.first == shapes || (inference != nullptr && inference->shape == shapes.front() &&
                                       inference->evidence == Evidence::verified);
  });
  if (known == probings_.end()) {
    progress.step(candidate_.name + ": inferring the launch");
    try {
      probings_.emplace_back(
          shapes, infer_by_probing(
                      {readings, clues_, constants_, shapes, settings_.device,
                       manifest.arguments.empty(), candidate_.local_hints,
                       manifest.local.empty() || candidate_.local_is_nominal, !settings_.sandbox},
                      candidate_, settings_));
    } catch (const KernelFault& fault) {
      probings_.emplace_back(shapes, fault);
    }
    known = probings_.end() - 1;
  }
  if (const auto* fault = std::get_if<KernelFault>(&known->second)) throw KernelFault(*fault);
  const Inference& inference = std::get<Inference>(known->second);

  Plan plan{.launch = as_declared(inference.launch, readings, signatures),
            .evidence = inference.evidence};
  plan.description = formatted("{} ({})", to_options(plan.launch), describe(inference));
  plan.is_misindexed = to_options(plan.launch) != to_options(inference.launch);
  if (plan.is_misindexed) {
    plan.notes.push_back(
        "it indexes as if an input were transposed or the sizes swapped; if that is meant, run it "
        "with " +
        to_options(inference.launch));
  }
  if (has_exact_grid(plan.launch)) {
    plan.notes.emplace_back(
        "it has no edge tests and no local memory, so it gets an exact grid, whose work-groups "
        "are small where the sizes are odd");
  }
  if (inference.shape != shapes.front()) {
    plan.notes.push_back(formatted(
        "it is right on {} but not on {}{}", to_string(inference.shape), to_string(shapes.front()),
        one_size ? "; it takes one size, so it may be meant for square matrices only"
                 : "; check its strides and bounds"));
  }
  return plan;
}

}  // namespace sgemm
