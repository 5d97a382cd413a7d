#include "harness/trial/runner.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/strings.h"
#include "engine/device/pocl.h"
#include "harness/source/build_log.h"
#include "harness/trial/candidates.h"
#include "harness/trial/limits.h"
#include "harness/worker/driver_fault.h"

namespace sgemm {
namespace {

// For copying and checking matrices, which runs none of a kernel's code.
constexpr double kHousekeepingSeconds = 300;

// A submission is then left without a mark, where any status would give it one.
[[noreturn]] void blame_driver(const KernelFault& fault, const Settings& settings) {
  if (settings.sandbox) throw DriverError(fault.what());
  throw fault;
}

}  // namespace

Runner::Runner(const Candidate& candidate, const Settings& settings, bool for_probing)
    : candidate_(candidate), settings_(settings), for_probing_(for_probing) {}

Reply Runner::call(const Request& request, double seconds, const std::vector<int>& descriptors) {
  try {
    return worker_->call(request, seconds, descriptors);
  } catch (const KernelFault& fault) {
    if (std::holds_alternative<Run>(request)) output_ = worker_->output();
    const bool nothing_ran = fault.status() == Status::refused &&
                             std::holds_alternative<Run>(request) &&
                             fault.cause() != Cause::over_limit;
    if (!nothing_ran) discard();
    // None of a kernel's code runs while it is built.
    const bool killed_compiler = std::holds_alternative<Build>(request) &&
                                 candidate_.engine == Engine::file &&
                                 (fault.cause() == Cause::crash || fault.cause() == Cause::exit);
    if (killed_compiler) blame_driver(driver_fault(settings_.device, fault.what()), settings_);
    if (fault.cause() == Cause::driver) blame_driver(fault, settings_);
    throw;
  } catch (const MachineError&) {
    discard();
    throw;
  }
}

int start_worker(Worker& worker, const Settings& settings, bool for_probing) {
  const std::optional<Sandbox>& sandbox = settings.sandbox;
  // A GPU's driver takes a second or two to start, which is no part of the kernel's time.
  const std::vector<DeviceInfo> devices =
      worker
          .call(Start{for_probing, sandbox ? sandbox->confinement : Confinement{}},
                kHousekeepingSeconds)
          .devices;
  const DeviceInfo& wanted = settings.device;
  const auto is_wanted = [&](const DeviceInfo& device) { return device.name == wanted.name; };
  if (!sandbox || (wanted.index < std::ssize(devices) && is_wanted(devices[wanted.index])))
    return wanted.index;
  const auto found = std::find_if(devices.begin(), devices.end(), is_wanted);
  if (found != devices.end()) return found->index;
  throw MachineError("a confined worker does not find the device " + quote(wanted.name));
}

int Runner::start() {
  auto worker = std::make_unique<Worker>(settings_.worker_program,
                                         settings_.sandbox ? &*settings_.sandbox : nullptr);
  const int device = start_worker(*worker, settings_, for_probing_);
  worker_ = std::move(worker);
  return device;
}

const std::vector<Signature>& Runner::build() {
  if (worker_) return signatures_;
  Build request{
      .engine = candidate_.engine, .optimised = candidate_.optimised, .trace = candidate_.trace};
  if (candidate_.engine == Engine::file) {
    request.source = compiled_text(candidate_);
  } else {
    for (const auto& [name, value] : candidate_.defines)
      request.parameters[name] = parse_integer(value).value_or(0);
  }
  request.device = start();
  try {
    Reply reply = call(request, build_limit_seconds(candidate_, settings_));
    signatures_ = std::move(reply.signatures);
    driver_cuts_loops_ = reply.driver_cuts_loops;
  } catch (const KernelFault& fault) {
    if (fault.status() != Status::build_error) throw;
    throw build_fault(fault.what(), candidate_.source);
  }
  const Constants constants = find_constants(request.source);
  for (Signature& signature : signatures_) resolve_typedefs(signature, constants.typedefs);
  return signatures_;
}

bool Runner::works_in_place(const Shape& shape) const {
  // A .cl file gets a buffer for each product of a batch, and may count on its alignment.
  const bool misaligned =
      candidate_.engine == Engine::file && shape.batch > 1 &&
      std::any_of(kMatrices.begin(), kMatrices.end(), [&](Matrix matrix) {
        return shape.rows(matrix) * shape.columns(matrix) * kFloatBytes % kWidestVectorBytes != 0;
      });
  return settings_.guard_pages && settings_.device.kind == DeviceKind::cpu && !for_probing_ &&
         !misaligned;
}

void Runner::load(const Operands& operands, const Storage& by_columns) {
  if (operands_ == operands.id() && by_columns_ == by_columns) return;
  unload();
  build();
  const Shape& shape = operands.shape();
  Load request{shape, operands.guarded_end(), by_columns, works_in_place(shape)};
  if (for_probing_) {
    const int64_t longest = std::max({shape.m, shape.n, shape.k});
    request.red_zone_bytes = std::min(longest * longest * kFloatBytes, 16 * kMebibyte);
  }
  load_reply_ = call(request, kHousekeepingSeconds, operands.descriptors());
  operands_ = operands.id();
  by_columns_ = by_columns;
}

void Runner::load_for_streams(const Operands& operands) {
  if (operands_ == operands.id()) return;
  unload();
  build();
  call(Load{.shape = operands.shape(), .for_streams = true}, kHousekeepingSeconds,
       operands.descriptors());
  operands_ = operands.id();
}

Reply Runner::run(const Operands& operands, const Run& run, double seconds_each) {
  load(operands, run.launch.by_columns);
  // Only to time short calls. PoCL also compiles on these threads, which pinning would hold up.
  const bool is_pinned = is_pocl_cpu(settings_.device) && !candidate_.runs_on_host() &&
                         run.warm_ups + run.samples > 1 &&
                         pin_pocl_threads(settings_.device, namesakes_of(worker_->id()));
  const HostClock clock;
  Reply reply = call(run, seconds_each * (run.warm_ups + run.samples));
  run_ms_ = clock.milliseconds();
  if (is_pinned) Cores().unpin(namesakes_of(worker_->id()));
  output_ = worker_->output();
  if (std::ssize(reply.samples) != run.samples) {
    discard();
    throw KernelFault(Cause::crash, "the worker lost its samples; look for a stray write");
  }
  return reply;
}

void Runner::unload(bool audit) {
  if (!operands_) return;
  operands_.reset();
  call(Unload{.audit = audit && !for_probing_}, kHousekeepingSeconds);
}

void Runner::discard() {
  worker_.reset();
  operands_.reset();
}

void Runner::pause() const {
  if (worker_) worker_->pause();
}

}  // namespace sgemm
