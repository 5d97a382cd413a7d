#include <algorithm>
#include <functional>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/source/clues.h"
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

// The file's own value under an #ifndef is only for when nobody gives one.
void replace_fallbacks(Candidate& original, const Defines& defaults) {
  const std::string text = original.source.text();
  std::string ahead;
  for (const auto& [name, value] : defaults) ahead += formatted("#define {} {}\n", name, value);
  const Variables own = find_constants(text).values;
  const Variables given = find_constants(ahead + text).values;
  for (const auto& [name, value] : defaults) {
    if (own.contains(name) && given.contains(name) && given.at(name) == parse_integer(value))
      original.defines.emplace(name, value);
  }
}

// A parameter that the file leaves to the compiler's -D starts as it does in `run`, at its first
// value, unless a constraint rules that out.
void start_undefined_parameters(TuningTarget& target, const TargetRequest& request) {
  replace_fallbacks(target.original, request.defaults);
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

bool has_axis(const TuningTarget& target, const std::string& name) {
  return std::ranges::any_of(target.axes, [&](const Axis& axis) { return axis.name == name; });
}

// No check would see what another value did to the file's other kernels, and a value may leave
// only those.
void drop_axes_of_other_kernels(TuningTarget& target, const std::string& entry) {
  const ParameterValues used = propose_parameters(
      compiled_text(target.original), overlay(target.original.manifest, {.entry = entry}));
  ParameterValues narrowed;
  for (const Axis& axis : target.axes) {
    if (used.contains(axis.name)) narrowed[axis.name] = used.at(axis.name);
  }
  target.set_axes(narrowed);
}

// In the dimensions that the kernel uses.
void add_local_axes(TuningTarget& target, const DeviceInfo& device) {
  const Clues clues = find_clues(target.original.source.text());
  const bool plane = clues.uses_items[0] && clues.uses_items[1];
  std::vector<std::string> names;
  for (const size_t dimension : {0, 1}) {
    if (!clues.uses_items.at(dimension)) continue;
    Axis& axis = target.axes.emplace_back(Axis{kLocalNames.at(dimension)});
    for (int64_t size = 1; size <= (plane ? 256 : 1024); size *= 2) axis.values.push_back(size);
    names.push_back(axis.name);
  }
  // A smaller group leaves lanes idle on any device.
  target.constraints.push_back(formatted("{0} >= {1} && {0} <= {2}", join(names, " * "),
                                         std::min<int64_t>(16, device.max_group_items),
                                         std::min<int64_t>(1024, device.max_group_items)));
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
  // They hold for the padded sizes, which only a run can tell.
  if (manifest.pads()) std::erase_if(target.constraints, names_a_size);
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

void settle_axes(TuningTarget& target, const Manifest& launch, bool local_is_free,
                 const DeviceInfo& device) {
  if (target.proposed) drop_axes_of_other_kernels(target, launch.entry);
  if (!target.local_is_unsaid()) return;
  if (target.proposed && local_is_free) add_local_axes(target, device);
  const bool tunes_local = has_axis(target, kLocalNames[0]) || has_axis(target, kLocalNames[1]);
  for (size_t i = 0; i < kLocalNames.size(); i++) {
    const std::string& name = kLocalNames.at(i);
    // 0 where the driver chose it.
    const int64_t size = i < launch.local.size() ? nominal_size(launch.local[i]).value_or(0) : 0;
    if (size > 0) target.original_values[name] = size;
    if (has_axis(target, name)) continue;
    // A dimension that is not tuned stays as the original has it.
    const bool named = mentions(join(target.constraints, "\n"), name);
    if (tunes_local && (size > 1 || named)) {
      target.axes.push_back({name, {std::max<int64_t>(1, size)}});
    } else if (named) {
      throw InputError(
          formatted("a constraint names {}, but the local size of {} is not free to tune; remove "
                    "that constraint",
                    name, target.original.name));
    }
  }
}

}  // namespace sgemm
