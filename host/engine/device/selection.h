#pragma once

#include <string_view>
#include <vector>

#include "base/device_info.h"

namespace sgemm {

// What to tell a user whose machine lists no device.
extern const std::string_view kNoDeviceAdvice;

// `choice` is an index, part of a name, "cpu", "gpu", "all", or a comma-separated list of those.
// An empty one means the first device. Only "all" picks more than one device for one item.
std::vector<DeviceInfo> select_devices(const std::vector<DeviceInfo>& devices,
                                       std::string_view choice);

}  // namespace sgemm
