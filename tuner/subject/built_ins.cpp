#include "subject/built_ins.h"

#include "core/embedded.h"
#include "gemm/cpu_path.h"
#include "gemm/gpu_path.h"
#include "trial/contenders.h"
#include "tunings/store.h"
#include "worker/backends/backend.h"

namespace sgemm {

bool is_library_name(const std::string& kernel) {
  return kernel == "fast" || kernel == kBaselineName;
}

BuiltIn describe_built_in(const std::string& kernel, const DeviceInfo& device, const Shape& shape) {
  if (kernel == kBaselineName) {
    return {Engine::clblast,
            embedded_manifest("kernels/clblast/xgemm.toml"),
            {},
            "CLBlast " + clblast_version()};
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
