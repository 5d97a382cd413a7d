#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/device/nvidia.h"
#include "engine/gemm/programs.h"
#include "engine/model/cpu_plan.h"
#include "engine/model/fast_plan.h"
#include "engine/model/split_plan.h"
#include "engine/profile/rates.h"
#include "engine/tunings/tuning_store.h"
#include "harness/trial/candidates.h"
#include "harness/worker/backends/backend.h"
#include "target/making.h"

namespace sgemm {
namespace {

struct BuiltIn {
  Engine engine = Engine::fast;
  Manifest manifest;
  Variables values;  // that it is shipped with; empty for CLBlast, which keeps its own
  std::string code_identity;
  std::vector<Variables> starts;
};

BuiltIn describe_fast(const DeviceInfo& device, const Shape& shape) {
  const KernelPlan plan =
      takes_cpu_kernels(device)
          ? KernelPlan{.stem = "kernels/fast/cpu", .parameters = cpu_parameters(device)}
          : plan_fast(device, machine_for(device), shape);
  return {Engine::fast, embedded_manifest(plan.stem + ".toml"), plan.parameters,
          built_in_source(plan.stem)};
}

BuiltIn describe_split(const DeviceInfo& device, const Shape& shape) {
  if (!has_tensor_cores(device))
    throw InputError(formatted("{}; choose one with --device, or tune fast", kNeedsTensorCores));
  const KernelPlan plan = plan_split(device, machine_for(device), shape, may_have_wgmma(device));
  BuiltIn split{Engine::split, embedded_manifest(plan.stem + ".toml"), plan.parameters};
  for (const char* file : {"pack", "wgmma", "mma", "stream", "repair"})
    split.code_identity += built_in_source(formatted("kernels/split/{}", file));
  // Where both run, mma.sync is no rival to wgmma.
  split.manifest.parameters["WGMMA"] = {plan.parameters.at("WGMMA")};
  return split;
}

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
  BuiltIn ours = kernel == "split" ? describe_split(device, shape) : describe_fast(device, shape);
  for (const FoundTuning& found : TuningStore().find(kernel, device, shape)) {
    if (!found.shipped) continue;
    ours.values = found.tuning.parameters;
    break;
  }
  return ours;
}

}  // namespace

bool is_library_name(const std::string& kernel) {
  return kernel == "fast" || kernel == "split" || kernel == kBaselineName;
}

TuningTarget library_target(const TargetRequest& request, const DeviceInfo& device,
                            const Shape& shape) {
  Manifest launch = request.manifest;
  launch.constraints.clear();
  launch.parameters.clear();
  if (launch != Manifest{})
    throw InputError(
        request.kernel +
        " works out its own launch; leave out --local, --global and the other launch options");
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
      throw InputError(formatted("{} has no parameter {} for this device and shape; it has {}",
                                 request.kernel, name, join(names, ", ")));
    }
    parameters[name] = values;
  }
  TuningTarget target{.original = {.name = request.kernel,
                                   .engine = built_in.engine,
                                   .defines = to_defines(built_in.values)},
                      .original_values = built_in.values,
                      .constraints = request.manifest.constraints,
                      .fixed = launch_variables(device_limits(device), shape, {}),
                      .code_identity = built_in.code_identity + format_variables(built_in.values),
                      .starts = built_in.starts};
  target.set_axes(parameters);
  target.require_known_names({});
  target.constraints.insert(target.constraints.end(), built_in.manifest.constraints.begin(),
                            built_in.manifest.constraints.end());
  return target;
}

}  // namespace sgemm
