#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/device_info.h"
#include "base/progress.h"

namespace sgemm {

// Those that the text of --device names.
std::vector<DeviceInfo> find_devices(const std::string& choice);

// In groups whose times can be compared, in their order.
std::vector<std::vector<DeviceInfo>> by_kind(const std::vector<DeviceInfo>& devices,
                                             Progress& progress);

// The first such group. It says that the others are left out.
std::vector<DeviceInfo> first_kind(const std::vector<DeviceInfo>& devices, Progress& progress);

// The jobs to run at once on each device: as many as were asked for, or a share of the cores.
int jobs_for_each(std::optional<int> asked, size_t devices);

}  // namespace sgemm
