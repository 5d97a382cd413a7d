#pragma once

#include <string_view>

#include "base/device_info.h"
#include "base/format.h"
#include "base/status.h"

namespace sgemm {

constexpr std::string_view kCutsLoops = "it ends a work-item's loops after 65,535 rounds in all";

// Says nothing of the kernel, so no submission is given a mark for it.
inline KernelFault driver_fault(const DeviceInfo& device, std::string_view what) {
  return {Cause::driver,
          formatted("the driver, {}, is at fault: {}; update it, or choose another device",
                    driver_name(device), what)};
}

}  // namespace sgemm
