#include "api/host_device.h"

#include <unistd.h>

#include <atomic>

#include "api/failure.h"
#include "core/error.h"
#include "core/files.h"
#include "device/discovery.h"
#include "device/nvidia.h"
#include "device/selection.h"

namespace sgemm {
namespace {

// The process that first came here. A child has neither the driver's threads, nor the one that may
// have held the lock.
std::atomic<pid_t> opener = 0;

struct HostDevice {
  std::mutex turn;
  std::optional<HostGemm> gemm;
};

// Never destroyed: at exit, the drivers may be gone first.
HostDevice& host_device() {
  static auto* const only = new HostDevice;
  return *only;
}

cl::Device choose_host_device() {
  const std::vector<cl::Device> devices = all_devices(nvidia_platform());
  if (devices.empty()) throw Failure(SGEMM_NO_DEVICE, std::string(kNoDeviceAdvice));
  const std::vector<DeviceInfo> known = inspect_devices(devices);
  try {
    const auto chosen = select_devices(known, environment_variable("SGEMM_DEVICE"));
    if (chosen.size() > 1) throw InputError("name one device; `sgemm devices` lists them");
    return devices[chosen.front().index];
  } catch (const InputError& error) {
    throw Failure(SGEMM_INVALID_SETTING, std::string("SGEMM_DEVICE: ") + error.what());
  } catch (const MachineError& error) {
    throw Failure(SGEMM_NO_DEVICE, std::string("SGEMM_DEVICE: ") + error.what());
  }
}

}  // namespace

void with_host_device(const std::function<void(HostGemm&)>& work) {
  pid_t first = 0;
  if (!opener.compare_exchange_strong(first, getpid()) && first != getpid()) {
    throw Failure(SGEMM_NO_DEVICE,
                  "OpenCL does not survive a fork; fork before the first product, or start the "
                  "child by exec (in Python, multiprocessing's \"spawn\")");
  }
  auto& [turn, gemm] = host_device();
  const std::lock_guard lock(turn);
  if (!gemm) gemm.emplace(choose_host_device());
  work(*gemm);
}

void close_host_device() {
  if (opener != getpid()) return;
  auto& [turn, gemm] = host_device();
  const std::lock_guard lock(turn);
  gemm.reset();
}

}  // namespace sgemm
