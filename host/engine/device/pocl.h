#pragma once

#include <cstdlib>

#include "base/device_info.h"

namespace sgemm {

inline bool is_pocl_cpu(const DeviceInfo& device) {
  return device.kind == DeviceKind::cpu && device.platform == "Portable Computing Language";
}

// PoCL compiles a kernel again for each local size. This asks it for one slower kernel that takes
// any. Call it before the process first uses OpenCL.
inline void prefer_one_compile_for_all_launches() {
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 1);
}

}  // namespace sgemm
