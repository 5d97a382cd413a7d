#pragma once

#include <array>

#include "base/device_info.h"
#include "base/shape.h"
#include "engine/manifest/expression.h"

// How `fast` shares a product among the threads of a CPU, and blocks it for their caches.

namespace sgemm {

// `Jobs` of kernels/fast/cpu_jobs.cl.
struct CpuJobs {
  enum Axis { kProducts, kRows, kColumns, kDepths, kAxes };
  using Sizes = std::array<int32_t, kAxes>;

  Sizes extents{};
  Sizes units{};
  Sizes parts{1, 1, 1, 1};
  int32_t tapered = 0;
  int32_t taper = 0;

  int64_t regions() const { return int64_t{parts[kProducts]} * parts[kRows] * parts[kColumns]; }
  int64_t count() const { return regions() * parts[kDepths]; }
  // The workspace of split-K, or 0.
  int64_t partial_bytes() const;
};

// `Blocking` of kernels/fast/cpu.cl.
struct CpuBlocking {
  int32_t columns = 0;
  int32_t depth = 0;
  int32_t prefetched = 0;
};

struct CpuPlan {
  CpuJobs jobs;
  int64_t threads = 1;
  // These are not for a thin shape.
  CpuBlocking blocking;
  int64_t packed_a_bytes = 0;
  int64_t packed_b_bytes = 0;
};

// Mesa's llvmpipe is a CPU that imitates a GPU, and can run only the GPU's kernels.
inline bool takes_cpu_kernels(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && device.platform != "rusticl";
}

// For kernels/fast/cpu.cl, to suit the device's vector width. Overrides are as in choose_plan.
Variables cpu_parameters(const DeviceInfo& device, const Variables& overrides = {});

// For cpu.cl, or for cpu_thin.cl if the shape is thin.
CpuPlan plan_on_cpu(const DeviceInfo& device, const Shape& shape, const Variables& parameters,
                    bool a_along_k, bool b_along_k);

}  // namespace sgemm
