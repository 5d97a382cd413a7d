#include "study/winners_manifest.h"

#include <algorithm>

#include "base/format.h"
#include "harness/trial/candidates.h"

namespace sgemm {

Manifest winners_manifest(const TuningTarget& target, const TuningResult& result,
                          const LaunchRule& rule) {
  const Variables& best = result.best->parameters;
  const auto winner =
      std::find_if(result.evaluations.begin(), result.evaluations.end(),
                   [&](const Evaluation& other) { return other.parameters == best; });
  const bool given = !target.original.manifest.global.empty();
  const std::optional<Manifest> general = given ? std::nullopt : rule.general_launch();
  Manifest launch = general.value_or(winner->launch());
  // One on the sizes that was given for this search alone would bar the kernel from other sizes.
  launch.constraints = target.original.manifest.constraints;
  std::remove_copy_if(target.constraints.begin(), target.constraints.end(),
                      std::back_inserter(launch.constraints), names_a_size);
  // One that was inferred holds for the winner's parameters alone.
  launch.pad.clear();
  const Candidate candidate = target.configured(best, launch);
  Manifest manifest = candidate.manifest;
  // The tuned file has these values.
  std::erase_if(manifest.defines,
                [&](const auto& define) { return candidate.defines.contains(define.first); });
  // Out go those that have no name left in them, and those whose constants the winner's branches
  // lack.
  const Variables constants = find_constants(compiled_text(candidate)).values;
  std::erase_if(manifest.constraints, [&](const std::string& text) {
    const Expression constraint(text);
    return constraint.names_only({}) || !(names_a_size(text) || constraint.holds(constants));
  });
  for (const Axis& axis : target.axes) {
    if (!candidate.defines.contains(axis.name)) continue;
    if (!given && !general) {
      manifest.constraints.push_back(formatted("{} == {}", axis.name, best.at(axis.name)));
    } else if (!target.proposed) {
      manifest.parameters[axis.name] = axis.values;
    }
  }
  return manifest;
}

}  // namespace sgemm
