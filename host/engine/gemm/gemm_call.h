#pragma once

#include "base/device_info.h"
#include "engine/gemm/programs.h"
#include "engine/gemm/workspace.h"

namespace sgemm {

// What the paths need to queue the kernels of one call.
struct Call {
  const DeviceInfo& device;
  Programs& programs;
  Workspace& workspace;
  Chain& chain;
};

}  // namespace sgemm
