#include <algorithm>
#include <functional>
#include <utility>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "subject/making.h"
#include "subject/proposal.h"
#include "trial/contenders.h"

namespace sgemm {
namespace {

bool is_local_name(const std::string& name) {
  return name == kLocalNames[0] || name == kLocalNames[1];
}

// Every value of a mistyped name would run the same kernel, for hours.
void require_effect(const Subject& subject, const std::string& name) {
  const Contender& original = subject.original;
  if (uses_name(original, name) || mentions(join(subject.constraints, "\n"), name)) return;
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
void start_undefined_parameters(Subject& subject, const SubjectRequest& request) {
  Variables& values = subject.undefined_values;
  for (const auto& [name, first] : subject.original.defines) {
    if (request.defines.contains(name)) continue;
    const auto usual = request.defaults.find(name);
    values[name] =
        parse_integer(usual != request.defaults.end() ? usual->second : first).value_or(0);
  }
  Variables variables = values;
  variables.merge(find_constants(compiled_text(subject.original)).values);
  variables.insert(subject.fixed.begin(), subject.fixed.end());
  const auto holds = [&](const std::string& text) { return Expression(text).holds(variables); };
  if (!values.empty() &&
      !std::all_of(subject.constraints.begin(), subject.constraints.end(), holds)) {
    const Space space = subject.space();
    if (const auto first = space.after(std::nullopt)) {
      Variables allowed = space.values_at(*first);
      for (auto& [name, value] : values) value = allowed.emplace(name, value).first->second;
    }
  }
  for (const std::string& name : kLocalNames) {
    if (uses_name(subject.original, name)) continue;
    values.erase(name);
    subject.original.defines.erase(name);
  }
  for (const auto& [name, value] : to_defines(values)) subject.original.defines[name] = value;
}

}  // namespace

Subject file_subject(const SubjectRequest& request, const DeviceInfo& device, const Shape& shape,
                     Progress& progress) {
  Manifest launch = request.manifest;
  launch.constraints.clear();
  Subject subject{
      .original = choose_contenders({{request.kernel}, {}, request.defines, launch}, progress)[0]};
  Manifest& manifest = subject.original.manifest;
  subject.constraints = manifest.constraints;
  subject.constraints.insert(subject.constraints.end(), request.manifest.constraints.begin(),
                             request.manifest.constraints.end());
  ParameterValues parameters = std::exchange(manifest.parameters, {});
  subject.proposed = parameters.empty();
  const std::string text = compiled_text(subject.original);
  if (subject.proposed) {
    parameters = propose_parameters(text, manifest);
    for (std::string& constraint : implied_constraints(text))
      subject.constraints.push_back(std::move(constraint));
  }
  for (const auto& define : request.defines) {
    if (!request.manifest.parameters.contains(define.first)) parameters.erase(define.first);
  }
  for (const auto& [name, values] : parameters) {
    if (values.size() > 1 || !request.defaults.contains(name)) require_effect(subject, name);
  }
  subject.set_axes(parameters);

  subject.fixed = launch_variables(device_limits(device), shape, storage_of(manifest));
  subject.fixed.merge(literal_constants(text));
  Variables others = find_constants(text).values;
  if (subject.proposed && subject.local_is_unsaid())
    others.insert({{kLocalNames[0], 1}, {kLocalNames[1], 1}});
  subject.require_known_names(std::move(others));
  start_undefined_parameters(subject, request);

  // Constraints on the parameters alone shape the space, and change no configuration's outcome.
  std::erase_if(manifest.constraints, std::not_fn(names_a_size));
  subject.original_values = find_constants(compiled_text(subject.original)).values;
  Defines identity = subject.original.defines;
  for (const auto& undefined : subject.undefined_values) identity[undefined.first] = "0";
  subject.code_identity = apply_defines(subject.original.source.text(), identity);
  return subject;
}

}  // namespace sgemm
