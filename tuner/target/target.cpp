#include "target/target.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "harness/trial/candidates.h"

namespace sgemm {
namespace {

Variables with_axes(Variables variables, const std::vector<Axis>& axes) {
  for (const Axis& axis : axes) variables[axis.name] = axis.values.front();
  return variables;
}

// Either the constraints that name only axes and fixed variables, or the rest.
std::vector<std::string> constraints_of(const TuningTarget& target, bool direct) {
  std::vector<std::string> kept = target.constraints;
  const Variables known = with_axes(target.fixed, target.axes);
  std::erase_if(
      kept, [&](const std::string& text) { return Expression(text).names_only(known) != direct; });
  return kept;
}

}  // namespace

void TuningTarget::set_axes(const ParameterValues& parameters) {
  axes.clear();
  for (const auto& [name, values] : parameters) {
    const std::set<int64_t> ascending(values.begin(), values.end());
    axes.push_back({name, {ascending.begin(), ascending.end()}});
  }
}

void TuningTarget::require_known_names(Variables others) const {
  others.merge(with_axes(fixed, axes));
  for (const std::string& constraint : constraints)
    at_place("in a constraint", [&] { Expression(constraint).require_names(others); });
}

Space TuningTarget::space() const { return {axes, constraints_of(*this, true), fixed}; }

std::vector<std::string> TuningTarget::derived_constraints() const {
  return constraints_of(*this, false);
}

bool TuningTarget::local_is_unsaid() const {
  return original.engine == Engine::file && original.manifest.local.empty() &&
         !uses_name(original, kLocalNames[0]) && !uses_name(original, kLocalNames[1]);
}

Candidate TuningTarget::configured(const Variables& parameters, const Manifest& launch) const {
  Candidate candidate = original;
  Manifest& manifest = candidate.manifest = overlay(original.manifest, launch);
  if (local_is_unsaid() && launch.local.empty() &&
      (parameters.contains(kLocalNames[0]) || parameters.contains(kLocalNames[1]))) {
    for (const std::string& name : kLocalNames)
      manifest.local.push_back(parameters.contains(name) ? name : "1");
    candidate.local_is_nominal = true;
  }
  const std::string text = original.source.text();
  Defines launch_only;
  for (const auto& [name, value] : to_defines(parameters)) {
    candidate.defines[name] = value;
    if (original.engine == Engine::file && !mentions(text, name))
      launch_only.insert(candidate.defines.extract(name));
  }
  for (std::string* expression : expressions_in(manifest))
    *expression = substitute(*expression, launch_only);
  return candidate;
}

bool names_a_size(const std::string& expression) {
  const Variables sizes = launch_variables({}, {}, {});
  return std::ranges::any_of(sizes,
                             [&](const auto& size) { return mentions(expression, size.first); });
}

}  // namespace sgemm
