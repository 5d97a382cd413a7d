#include "subject/built_ins.h"

#include "core/embedded.h"
#include "model/default_parameters.h"
#include "trial/contenders.h"
#include "tunings/store.h"
#include "worker/backends/backend.h"

namespace sgemm {

bool is_library_name(const std::string& kernel) {
  return kernel == "fast" || kernel == kBaselineName;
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

}  // namespace sgemm
