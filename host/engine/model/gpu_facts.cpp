#include "engine/model/gpu_facts.h"

namespace sgemm {
namespace {

// By clang 19 for gfx90a, whose waves have 64 lanes.
constexpr auto kOnAmdWave64 = std::to_array<FittingTiling>({
    {{128, 128, 8, 1}, 230},
    {{64, 128, 16, 1}, 256},
    {{64, 128, 16, 2}, 198},
    {{64, 128, 8, 1}, 242},
    {{64, 64, 32, 2}, 250},
    {{128, 32, 32, 2}, 152},
    {{32, 64, 32, 4}, 146},
    {{64, 16, 64, 8}, 152},
    {{32, 32, 32, 1}, 165},
    {{32, 32, 8, 1}, 77},
    {{16, 32, 64, 8}, 110},
});

// By clang 19 for gfx1100, whose waves have 32.
constexpr auto kOnAmdWave32 = std::to_array<FittingTiling>({
    {{128, 128, 8, 1}, 139},
    {{64, 128, 16, 1}, 184},
    {{64, 128, 16, 2}, 190},
    {{64, 128, 8, 1}, 149},
    {{64, 64, 32, 2}, 237},
    {{128, 32, 32, 2}, 136},
    {{32, 64, 32, 4}, 130},
    {{64, 16, 64, 8}, 136},
    {{32, 32, 32, 1}, 153},
    {{32, 32, 8, 1}, 81},
    {{16, 32, 64, 8}, 104},
});

// By ocloc 22.43 for acm-g10. A thread always has 128 registers of 8 floats, and runs 8 work-items
// of these, or rarely 16.
constexpr auto kOnIntel = std::to_array<FittingTiling>({
    {{128, 128, 16, 1}, 128, true},
    {{64, 64, 16, 1}, 128},
    {{32, 32, 32, 4}, 128},
    {{32, 32, 8, 1}, 128},
    {{16, 32, 64, 8}, 128, true},
});

GpuFacts amd_facts(const DeviceInfo& device) {
  const std::string& name = device.architecture;
  // From gfx10 on, the driver's compute unit is a pair of them, with four SIMDs in all.
  if (name.starts_with("gfx1")) {
    const int64_t lane_registers = name == "gfx1100" || name == "gfx1101" ? 1536 : 1024;
    return {{4 * 32 * lane_registers, 2048, 2 * device.local_bytes}, kOnAmdWave32};
  }
  const int64_t lane_registers = name == "gfx90a" || name.starts_with("gfx94") ? 512 : 256;
  return {{4 * 64 * lane_registers, 2048, device.local_bytes}, kOnAmdWave64};
}

}  // namespace

GpuFacts gpu_facts(const DeviceInfo& device) {
  if (device.kind == DeviceKind::gpu) {
    if (device.vendor.starts_with("Advanced Micro Devices") || device.vendor == "AMD")
      return amd_facts(device);
    // Its compute unit is one vector engine of 8 threads, so a work-group takes one or more.
    if (device.vendor.starts_with("Intel"))
      return {{8 * 128 * 8, 256, device.local_bytes}, kOnIntel};
  }
  return {{65536, 2048, device.static_local_bytes() + 1024, 1024}, {}};
}

}  // namespace sgemm
