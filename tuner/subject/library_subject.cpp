#include "core/embedded.h"
#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "model/default_parameters.h"
#include "subject/making.h"
#include "trial/contenders.h"
#include "tunings/store.h"
#include "worker/backends/backend.h"

namespace sgemm {
namespace {

struct BuiltIn {
  Engine engine = Engine::library;
  Manifest manifest;
  Variables values;  // that it is shipped with; empty for CLBlast, which keeps its own
  std::string code_identity;
  std::vector<Variables> starts;
};

BuiltIn describe_built_in(const std::string& kernel, const DeviceInfo& device, const Shape& shape) {
  if (kernel == kBaselineName) {
    // Large tiles through local memory suit most GPUs, and are a rare draw from so large a space.
    const Variables large_tiles = {{"GEMMK", 0},  {"MWG", 128}, {"NWG", 128},  {"KWG", 16},
                                   {"KWI", 2},    {"KREG", 1},  {"MDIMC", 16}, {"NDIMC", 8},
                                   {"MDIMA", 16}, {"NDIMB", 8}, {"VWM", 4},    {"VWN", 4},
                                   {"STRM", 1},   {"STRN", 1},  {"SA", 1},     {"SB", 1}};
    return {Engine::clblast,
            embedded_manifest("kernels/clblast/xgemm.toml"),
            {},
            "CLBlast " + clblast_version(),
            {large_tiles}};
  }
  const bool on_cpu = device.kind == DeviceKind::cpu;
  const std::string stem = on_cpu ? "kernels/fast/cpu" : "kernels/fast/gpu";
  BuiltIn fast{Engine::library, embedded_manifest(stem + ".toml"),
               on_cpu ? cpu_parameters(device) : gpu_parameters(device, shape),
               std::string(embedded_file(stem + ".cl"))};
  for (const FoundTuning& found : TuningStore().find(kernel, device, shape)) {
    if (!found.shipped) continue;
    fast.values = found.tuning.parameters;
    break;
  }
  return fast;
}

}  // namespace

bool is_library_name(const std::string& kernel) {
  return kernel == "fast" || kernel == kBaselineName;
}

Subject library_subject(const SubjectRequest& request, const DeviceInfo& device,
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
                  .constraints = request.manifest.constraints,
                  .fixed = launch_variables(device_limits(device), shape, {}),
                  .code_identity = built_in.code_identity + format_variables(built_in.values),
                  .starts = built_in.starts};
  subject.set_axes(parameters);
  subject.require_known_names({});
  subject.constraints.insert(subject.constraints.end(), built_in.manifest.constraints.begin(),
                             built_in.manifest.constraints.end());
  return subject;
}

}  // namespace sgemm
