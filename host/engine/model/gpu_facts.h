#pragma once

#include <array>
#include <span>

#include "base/device_info.h"

// What the model knows of each vendor's GPUs that OpenCL does not tell.

namespace sgemm {

// What the work-groups on a compute unit share.
struct CoreLimits {
  int64_t registers = 0;  // of 32 bits
  int64_t items = 0;
  int64_t local_bytes = 0;
  int64_t reserved_bytes = 0;  // of local memory, for each work-group
};

// A tiling of `fast` that the vendor's compiler keeps in registers. tests/offline checks that.
struct FittingTiling {
  std::array<int64_t, 4> name;  // TILE_M, TILE_N, TILE_K and TEAMS
  int64_t registers = 0;        // the most that a work-item has in any layout
  bool only_aligned = false;    // it spills unless both operands are aligned
};

struct GpuFacts {
  CoreLimits core;
  std::span<const FittingTiling> tilings;  // empty but for AMD and Intel
};

// Other vendors' devices get NVIDIA's figures.
GpuFacts gpu_facts(const DeviceInfo& device);

}  // namespace sgemm
