#pragma once

#include "base/device_info.h"
#include "engine/gemm/split_path.h"

// A driver may compile a right kernel wrongly, and `split` rests on what NVIDIA does not document
// for OpenCL. So a kernel is tried before it is trusted: once for each device and driver, on a
// small product that reaches its main loop and its edges. The verdict is kept with the compiled
// programs.

namespace sgemm {

// Each throws an `unsupported` KernelFault unless the kernels that the plan takes, for a product of
// this shape and layout, come out right.
void require_right_on_cpu(Programs& programs, const DeviceInfo& device, const Variables& parameters,
                          const Shape& shape, const OperandLayout& layout);
void require_right(Programs& programs, const DeviceInfo& device, const KernelPlan& plan,
                   const OperandLayout& layout);
void require_right(Programs& programs, const DeviceInfo& device, const SplitPlans& plans,
                   const OperandLayout& layout, bool emulated);
// The same for the kernel that only scales C.
void require_right_scaling(Programs& programs, const DeviceInfo& device);

// Whether `split` with these parameters builds, and comes out right.
bool passes_self_test(Programs& programs, const DeviceInfo& device, const Variables& parameters,
                      bool emulated = false);

struct TensorCores {
  bool wgmma = false;
  bool large_local_memory = true;
};

// The best that passes. Throws an `unsupported` KernelFault if nothing does.
TensorCores find_tensor_cores(Programs& programs, const DeviceInfo& device);

}  // namespace sgemm
