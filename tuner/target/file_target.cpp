#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/trial/candidates.h"
#include "target/making.h"
#include "target/proposal.h"

namespace sgemm {
namespace {

bool is_local_name(const std::string& name) {
  return name == kLocalNames[0] || name == kLocalNames[1];
}

// Every value of a mistyped name would run the same kernel, for hours.
void require_effect(const TuningTarget& target, const std::string& name) {
  const Candidate& original = target.original;
  if (uses_name(original, name) || mentions(join(target.constraints, "\n"), name)) return;
  if (is_local_name(name) && original.manifest.local.empty()) return;
  std::vector<std::string> names;
  for (const auto& constant : literal_constants(original.source.text()))
    names.push_back(constant.first);
  throw InputError(formatted("the parameter {} has no effect, since {} does not use that name{}",
                             name, original.name,
                             names.empty() ? "" : "; its constants are " + join(names, ", ")));
}

// A parameter that the file leaves to the compiler's -D starts as it does in `run`, at its first
// value, unless a constraint rules that out.
void start_undefined_parameters(TuningTarget& target, const TargetRequest& request) {
  Variables& values = target.undefined_values;
  for (const auto& [name, first] : target.original.defines) {
    if (request.defines.contains(name)) continue;
    const auto usual = request.defaults.find(name);
    values[name] =
        parse_integer(usual != request.defaults.end() ? usual->second : first).value_or(0);
  }
  Variables variables = values;
  variables.merge(find_constants(compiled_text(target.original)).values);
  variables.insert(target.fixed.begin(), target.fixed.end());
  const auto holds = [&](const std::string& text) { return Expression(text).holds(variables); };
  if (!values.empty() && !std::ranges::all_of(target.constraints, holds)) {
    const Space space = target.space();
    if (const auto first = space.after(std::nullopt)) {
      Variables allowed = space.values_at(*first);
      for (auto& [name, value] : values) value = allowed.emplace(name, value).first->second;
    }
  }
  for (const std::string& name : kLocalNames) {
    if (uses_name(target.original, name)) continue;
    values.erase(name);
    target.original.defines.erase(name);
  }
  for (const auto& [name, value] : to_defines(values)) target.original.defines[name] = value;
}

}  // namespace

TuningTarget file_target(const TargetRequest& request, const DeviceInfo& device, const Shape& shape,
                         Progress& progress) {
  Manifest launch = request.manifest;
  launch.constraints.clear();
  TuningTarget target{
      .original = choose_candidates({{request.kernel}, {}, request.defines, launch}, progress)[0]};
  Manifest& manifest = target.original.manifest;
  target.constraints = manifest.constraints;
  target.constraints.insert(target.constraints.end(), request.manifest.constraints.begin(),
                            request.manifest.constraints.end());
  ParameterValues parameters = std::exchange(manifest.parameters, {});
  target.proposed = parameters.empty();
  const std::string text = compiled_text(target.original);
  if (target.proposed) {
    parameters = propose_parameters(text, manifest);
    for (std::string& constraint : implied_constraints(text))
      target.constraints.push_back(std::move(constraint));
  }
  for (const auto& define : request.defines) {
    if (!request.manifest.parameters.contains(define.first)) parameters.erase(define.first);
  }
  for (const auto& [name, values] : parameters) {
    if (values.size() > 1 || !request.defaults.contains(name)) require_effect(target, name);
  }
  target.set_axes(parameters);

  target.fixed = launch_variables(device_limits(device), shape, storage_of(manifest));
  target.fixed.merge(literal_constants(text));
  Variables others = find_constants(text).values;
  if (target.proposed && target.local_is_unsaid())
    others.insert({{kLocalNames[0], 1}, {kLocalNames[1], 1}});
  target.require_known_names(std::move(others));
  start_undefined_parameters(target, request);

  // Constraints on the parameters alone shape the space, and change no configuration's outcome.
  std::erase_if(manifest.constraints, std::not_fn(names_a_size));
  target.original_values = find_constants(compiled_text(target.original)).values;
  Defines identity = target.original.defines;
  for (const auto& undefined : target.undefined_values) identity[undefined.first] = "0";
  target.code_identity = apply_defines(target.original.source.text(), identity);
  return target;
}

}  // namespace sgemm
