#include "engine/device/selection.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

const std::string_view kNoDeviceAdvice =
    "no OpenCL device was found. To run on the CPU, install PoCL: sudo apt install "
    "pocl-opencl-icd. For a GPU, install its driver with OpenCL (nvidia-opencl-icd, "
    "mesa-opencl-icd or intel-opencl-icd); a container needs the GPU passed in. If "
    "OCL_ICD_VENDORS is set, it hides the drivers in /etc/OpenCL/vendors.";

namespace {

bool matches(const DeviceInfo& device, const std::string& item) {
  if (const auto index = parse_integer(item); index && item.size() <= 2) {
    return device.index == *index;  // longer numbers are names, such as 3090
  }
  if (item == "cpu" || item == "gpu") return to_string(device.kind) == item;
  return !item.empty() && contains(lowercase(device.name), item);
}

[[noreturn]] void fail_to_match(const std::vector<DeviceInfo>& devices, const std::string& item) {
  std::vector<std::string> known;
  known.reserve(devices.size());
  for (const DeviceInfo& device : devices) {
    known.push_back(formatted("{} ({}, {})", device.index, device.name, to_string(device.kind)));
  }
  const std::string message =
      formatted("no device matches {}; this machine has {}", quote(item), join(known, ", "));
  if (item == "cpu" || item == "gpu") throw MachineError(message);
  throw InputError(message);
}

}  // namespace

std::vector<DeviceInfo> select_devices(const std::vector<DeviceInfo>& devices,
                                       std::string_view choice) {
  if (devices.empty()) throw MachineError(std::string(kNoDeviceAdvice));
  if (choice.empty()) return {devices.front()};
  std::vector<DeviceInfo> chosen;
  std::set<int> seen;
  for (const std::string& part : split(lowercase(choice), ',')) {
    const std::string item(trim(part));
    if (item == "all") return devices;
    const auto found = std::ranges::find_if(
        devices, [&](const DeviceInfo& device) { return matches(device, item); });
    if (found == devices.end()) fail_to_match(devices, item);
    if (seen.insert(found->index).second) chosen.push_back(*found);
  }
  return chosen;
}

}  // namespace sgemm
