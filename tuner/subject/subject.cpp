#include "subject/subject.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "subject/built_ins.h"
#include "subject/proposal.h"
#include "trial/contenders.h"

namespace sgemm {
namespace {

std::vector<Axis> to_axes(const ParameterValues& parameters) {
  std::vector<Axis> axes;
  for (const auto& [name, values] : parameters) {
    const std::set<int64_t> ascending(values.begin(), values.end());
    axes.push_back({name, {ascending.begin(), ascending.end()}});
  }
  return axes;
}

Variables with_axes(Variables variables, const std::vector<Axis>& axes) {
  for (const Axis& axis : axes) variables[axis.name] = axis.values.front();
  return variables;
}

bool names_only(const std::string& expression, const Variables& variables) {
  try {
    Expression(expression).require_names(variables);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void require_known_names(const std::vector<std::string>& constraints, const Variables& known) {
  for (const std::string& constraint : constraints) {
    try {
      Expression(constraint).require_names(known);
    } catch (const InputError& error) {
      throw InputError(formatted("in a constraint: {}", error.what()));
    }
  }
}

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

Subject file_subject(const SubjectRequest& request, Variables fixed, const Shape& shape,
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
  subject.axes = to_axes(parameters);

  const Variables sizes = launch_variables({}, shape, storage_of(manifest));
  fixed.insert(sizes.begin(), sizes.end());
  Variables known = with_axes(fixed, subject.axes);
  known.merge(find_constants(text).values);
  if (subject.proposed && subject.local_is_unsaid())
    known.insert({{kLocalNames[0], 1}, {kLocalNames[1], 1}});
  require_known_names(subject.constraints, known);
  subject.fixed = std::move(fixed);
  subject.fixed.merge(literal_constants(text));
  start_undefined_parameters(subject, request);

  // Constraints on the parameters alone shape the space, and change no configuration's outcome.
  std::erase_if(manifest.constraints, std::not_fn(names_a_size));
  subject.original_values = find_constants(compiled_text(subject.original)).values;
  Defines identity = subject.original.defines;
  for (const auto& undefined : subject.undefined_values) identity[undefined.first] = "0";
  subject.code_identity = apply_defines(subject.original.source.text(), identity);
  return subject;
}

Subject library_subject(const SubjectRequest& request, Variables fixed, const DeviceInfo& device,
                        const Shape& shape) {
  Manifest launch = request.manifest;
  launch.constraints.clear();
  launch.parameters.clear();
  if (launch != Manifest{})
    throw InputError(request.kernel + " works out its own launch; leave --local and its kin out");
  BuiltIn built_in = describe_built_in(request.kernel, device, shape);
  ParameterValues& parameters = built_in.manifest.parameters;
  for (const auto& [name, value] : built_in.values) parameters[name].push_back(value);

  ParameterValues given = request.manifest.parameters;
  for (const auto& [name, text] : request.defines) {
    const auto value = parse_integer(text);
    if (!value)
      throw InputError(formatted("-D {} must be a whole number, not {}", name, quote(text)));
    given.emplace(name, std::vector{*value});
  }
  for (const auto& [name, values] : given) {
    if (!parameters.contains(name)) {
      std::vector<std::string> names;
      for (const auto& parameter : parameters) names.push_back(parameter.first);
      throw InputError(formatted("{} has no parameter {} on this device; it has {}", request.kernel,
                                 name, join(names, ", ")));
    }
    parameters[name] = values;
  }
  Subject subject{.original = {.name = request.kernel,
                               .engine = built_in.engine,
                               .defines = to_defines(built_in.values)},
                  .original_values = built_in.values,
                  .axes = to_axes(parameters),
                  .constraints = request.manifest.constraints,
                  .fixed = launch_variables(std::move(fixed), shape, {}),
                  .code_identity = built_in.code_identity + format_variables(built_in.values),
                  .starts = built_in.starts};
  require_known_names(subject.constraints, with_axes(subject.fixed, subject.axes));
  subject.constraints.insert(subject.constraints.end(), built_in.manifest.constraints.begin(),
                             built_in.manifest.constraints.end());
  return subject;
}

}  // namespace

Space Subject::space() const {
  std::vector<std::string> direct = constraints;
  const Variables known = with_axes(fixed, axes);
  std::erase_if(direct, [&](const std::string& text) { return !names_only(text, known); });
  return {axes, direct, fixed};
}

std::vector<std::string> Subject::derived_constraints() const {
  std::vector<std::string> derived = constraints;
  const Variables known = with_axes(fixed, axes);
  std::erase_if(derived, [&](const std::string& text) { return names_only(text, known); });
  return derived;
}

bool Subject::local_is_unsaid() const {
  return original.engine == Engine::file && original.manifest.local.empty() &&
         !uses_name(original, kLocalNames[0]) && !uses_name(original, kLocalNames[1]);
}

Contender Subject::configured(const Variables& parameters, const Manifest& launch) const {
  Contender contender = original;
  Manifest& manifest = contender.manifest = overlay(original.manifest, launch);
  if (local_is_unsaid() && launch.local.empty() &&
      (parameters.contains(kLocalNames[0]) || parameters.contains(kLocalNames[1]))) {
    for (const std::string& name : kLocalNames)
      manifest.local.push_back(parameters.contains(name) ? name : "1");
  }
  const std::string text = original.source.text();
  Defines launch_only;
  for (const auto& [name, value] : to_defines(parameters)) {
    contender.defines[name] = value;
    if (original.engine == Engine::file && !mentions(text, name))
      launch_only.insert(contender.defines.extract(name));
  }
  for (auto* list :
       {&manifest.arguments, &manifest.local, &manifest.global, &manifest.constraints}) {
    for (std::string& expression : *list) expression = substitute(expression, launch_only);
  }
  return contender;
}

bool names_a_size(const std::string& expression) {
  const Variables sizes = launch_variables({}, {}, {});
  return std::any_of(sizes.begin(), sizes.end(),
                     [&](const auto& size) { return mentions(expression, size.first); });
}

Subject make_subject(const SubjectRequest& request, const DeviceInfo& device, const Shape& shape,
                     Progress& progress) {
  return is_library_name(request.kernel)
             ? library_subject(request, device_limits(device), device, shape)
             : file_subject(request, device_limits(device), shape, progress);
}

}  // namespace sgemm
