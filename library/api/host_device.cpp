#include "api/host_device.h"

#include <unistd.h>

#include "api/failure.h"
#include "api/forking.h"
#include "base/error.h"
#include "base/files.h"
#include "base/signal_keeper.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "engine/device/pocl.h"
#include "engine/device/selection.h"

namespace sgemm {
namespace {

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
  require_own_opencl();
  auto& [turn, gemm] = host_device();
  const std::lock_guard lock(turn);
  if (!gemm) {
    const SignalKeeper keeper;
    const Threads earlier = namesakes_of(gettid());
    gemm.emplace(choose_host_device());
    // If the program started PoCL itself, there are none, and its threads stay as they are.
    pin_pocl_threads(inspect_device(gemm->device()), without(namesakes_of(gettid()), earlier));
  }
  work(*gemm);
}

void close_host_device() {
  auto& [turn, gemm] = host_device();
  const std::lock_guard lock(turn);
  gemm.reset();
}

}  // namespace sgemm
