#include "harness/worker/server.h"

#include <sys/stat.h>

#include <cstdio>

#include "base/clock.h"
#include "base/error.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "engine/device/pocl.h"
#include "harness/verify/poison.h"
#include "harness/worker/backends/backend.h"
#include "harness/worker/channel.h"
#include "harness/worker/driver_fault.h"
#include "harness/worker/host_code/harness.h"
#include "harness/worker/linux/confine.h"
#include "harness/worker/linux/process.h"

namespace sgemm {
namespace {

class Server {
 public:
  explicit Server(ProbeHandler probe) : probe_(probe) {}

  Reply answer(const Frame& frame) {
    try {
      descriptors_ = &frame.descriptors;
      return std::visit([this](const auto& request) { return this->handle(request); },
                        decode_request(frame.bytes));
    } catch (const KernelFault& fault) {
      return {.cause = fault.cause(), .message = fault.what()};
    } catch (const InputError& error) {
      return {.cause = Cause::refused, .message = error.what()};
    } catch (const MachineError& error) {
      return {.machine_fault = true, .message = error.what()};
    } catch (const cl::Error& error) {
      return reply_to(error);
    } catch (const std::exception& error) {
      return {.cause = Cause::crash, .message = error.what()};
    }
  }

 private:
  Reply reply_to(const cl::Error& error) const {
    if (!device_)
      return {.machine_fault = true, .message = "a driver has failed: " + describe(error)};
    if (has_launched_ && may_come_of_kernel(error)) {
      return {
          .cause = Cause::crash,
          .message = formatted("the device stopped the kernel, as it does for an access far out "
                               "of bounds or a misaligned vector: {}",
                               describe(error))};
    }
    const KernelFault fault = driver_fault(*device_, describe(error));
    return {.cause = fault.cause(), .message = fault.what()};
  }

  static Reply handle(const Start& start) {
    if (!start.confinement.scratch.empty()) confine_this_process(start.confinement);
    expose_nvidia_driver();
    if (start.for_probing) prefer_one_compile_for_all_launches();
    Reply reply;
    reply.devices = inspect_devices(all_devices());
    return reply;
  }

  cl::Device device_at(int index) {
    const std::vector<cl::Device> devices = all_devices();
    if (size_t(index) >= devices.size())
      throw MachineError(
          "the driver no longer lists the device; run `sgemm devices` to see which are left");
    if (!device_) device_ = inspect_device(devices[index]);
    return devices[index];
  }

  Reply handle(const TakeReadings& request) {
    return {.readings = probe_(request, device_at(request.device))};
  }

  Reply handle(const RoundTrip& request) {
    return {.readings = probe_(request, device_at(request.device))};
  }

  Reply handle(const Build& build) {
    backend_ = make_backend(build, device_at(build.device));
    return {.signatures = backend_->signatures(),
            .driver_cuts_loops = backend_->driver_cuts_loops()};
  }

  Reply handle(const Load& load) {
    for (const Matrix matrix : kMatrices) {
      const PageLayout layout(load.shape.elements(matrix), load.guarded_end);
      matrices_[matrix] =
          std::make_unique<GuardedMatrix>(matrix, layout, descriptors_->at(matrix).get());
    }
    const double transfer_ms = backend_->load(load, matrices_);
    return {.message = backend_->settings(),
            .transfer_ms = transfer_ms,
            .empty_launch_ms = backend_->empty_launch_ms()};
  }

  Reply handle(const Run& run) {
    has_launched_ = true;
    Reply reply;
    matrices_[kC]->fill_slack();
    const float poison = poison_value(run.finite_poison);
    for (int i = -run.warm_ups; i < run.samples; i++) {
      const Sample sample = run.keeps_c ? backend_->call_on_c(run.launch)
                            : run.end_to_end
                                ? backend_->time_end_to_end(run.launch, poison, run.mode)
                                : backend_->time_call(run.launch, poison, run.flush_caches);
      if (i >= 0) reply.samples.push_back(sample);
    }
    reply.route = backend_->route();
    reply.transfer_ms = backend_->fetch_result();
    matrices_[kC]->audit_slack();
    return reply;
  }

  Reply handle(const Stream& stream) {
    has_launched_ = true;
    const HostClock clock;
    backend_->stream(stream);
    const double ms = clock.milliseconds();
    return {.route = backend_->route(), .transfer_ms = ms};
  }

  Reply handle(const Unload& unload) {
    if (unload.audit) backend_->audit();
    backend_->unload();
    matrices_ = {};
    return {};
  }

  static Reply handle(const CompileHost& request) {
    compile_host_code(request);
    return {};
  }

  Reply handle(const OpenHost& request) {
    harness_.emplace(request, device_at(request.device), *descriptors_);
    return {};
  }

  Reply handle(const CallHost& request) { return {.host = harness_.value().call(request.step)}; }

  ProbeHandler probe_;
  std::optional<DeviceInfo> device_;  // a worker uses only one
  bool has_launched_ = false;
  const std::vector<Descriptor>* descriptors_ = nullptr;
  HostMatrices matrices_;
  std::unique_ptr<Backend> backend_;
  std::optional<HostHarness> harness_;
};

}  // namespace

int serve(ProbeHandler probe) {
  struct stat status {};
  if (fstat(kWorkerSocket, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    throw InputError("`sgemm worker` is started by sgemm itself; see `sgemm --help`");
  }
  become_disposable();
  const pid_t own_id = getpid();
  Server server(probe);
  FrameReader reader(kWorkerSocket);
  while (reader.read_some()) {
    while (const auto frame = reader.take()) {
      const Reply reply = server.answer(*frame);
      if (getpid() != own_id) _exit(0);  // a child of host code has come this far too
      std::fflush(nullptr);              // a kernel's printf
      send_frame(kWorkerSocket, FrameKind::message, encode(reply));
    }
  }
  _exit(0);  // a driver may hang while it tidies up
}

}  // namespace sgemm
