#include "harness/trial/device_choice.h"

#include <algorithm>

#include "base/format.h"
#include "base/parallel.h"
#include "engine/device/selection.h"
#include "harness/worker/worker.h"

namespace sgemm {

std::vector<DeviceInfo> find_devices(const std::string& choice) {
  return select_devices(list_devices(kThisProgram), choice);
}

std::vector<std::vector<DeviceInfo>> by_kind(const std::vector<DeviceInfo>& devices,
                                             Progress& progress) {
  std::vector<std::vector<DeviceInfo>> kinds;
  for (const DeviceInfo& device : devices) {
    const auto kind = std::ranges::find_if(
        kinds, [&](const auto& others) { return are_alike(others[0], device); });
    (kind == kinds.end() ? kinds.emplace_back() : *kind).push_back(device);
  }
  if (std::ranges::any_of(kinds, [](const auto& kind) {
        return kind.size() > 1 && kind[0].kind == DeviceKind::cpu;
      }))
    progress.announce(
        "warning: CPU devices may share their cores, and then disturb each other's times");
  return kinds;
}

std::vector<DeviceInfo> first_kind(const std::vector<DeviceInfo>& devices, Progress& progress) {
  for (const DeviceInfo& device : devices) {
    if (!are_alike(device, devices[0]))
      progress.announce(
          formatted("device {} ({}) is left out: its times could not be compared with those of {}",
                    device.index, device.name, devices[0].name));
  }
  return by_kind(devices, progress).front();
}

// Each job holds two of a driver's contexts, which on a GPU take hundreds of MiB each.
int jobs_for_each(std::optional<int> asked, size_t devices) {
  constexpr int kUsualMost = 8;
  return asked.value_or(std::clamp(processor_count() / int(devices), 1, kUsualMost));
}

}  // namespace sgemm
