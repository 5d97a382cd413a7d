#pragma once

#include "base/shape.h"
#include "engine/model/cost.h"
#include "engine/profile/profile.h"

// What follows from a profile.

namespace sgemm {

// The most that a device can do on a shape.
struct SpeedLimit {
  double gflops = 0;
  std::string_view cause;  // in words
};

// `split` does three products on the tensor cores for each of its own. A and B must come from
// memory but for what the cache holds, which is nothing if it is `flushed`.
SpeedLimit speed_limit(const Profile& profile, const Shape& shape, bool for_split, bool flushed);

// For the cost model. Elements of fewer than 4 bytes go to the tensor cores, if there are any.
Machine machine_of(const Profile& profile, int64_t element_bytes);

// NVIDIA's own figure for FLOP per SM per cycle, where it is known.
std::optional<double> vendor_flops_per_cycle(const DeviceInfo& device, bool for_tensor_cores);

// Empty if FMA's FLOP per SM per cycle are what the architecture can do.
std::string calibration_fault(const DeviceInfo& device, double fma_flops_per_cycle);

}  // namespace sgemm
