#include "check/host_code/session.h"

#include <algorithm>
#include <cstring>
#include <random>

#include "base/clock.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/format.h"
#include "harness/source/build_log.h"
#include "harness/trial/limits.h"
#include "harness/verify/poison.h"

namespace sgemm::grader {

HostSession::HostSession(const HostCode& code, const Settings& sandbox, const Shape& shape,
                         Guarding guarding, bool traces)
    : code_(code),
      shape_(shape),
      guarding_(guarding),
      worker_(sandbox.worker_program, &sandbox.sandbox.value()) {
  std::vector<int> descriptors;
  for (const Matrix which : kMatrices) {
    const SharedMatrix& shared =
        matrices_.emplace_back(host_matrix_layout(shape.elements(which)), true);
    std::ranges::fill(shared.values().first(kHostMarginFloats), kRedZoneFiller);
    std::ranges::fill(
        shared.values().subspan(kHostMarginFloats + shape.elements(which), kHostMarginFloats),
        kRedZoneFiller);
    descriptors.push_back(shared.descriptor());
  }
  const bool guard_pages = sandbox.guard_pages && sandbox.device.kind == DeviceKind::cpu;
  call(OpenHost{start_worker(worker_, sandbox, false), shape, traces, guarding, guard_pages},
       build_limit_seconds({}, sandbox), descriptors);
}

std::span<float> HostSession::matrix(Matrix which) const {
  return matrices_[which].values().subspan(kHostMarginFloats, shape_.elements(which));
}

// The worker is the student's now, so it may claim neither a fault of the machine nor a status of
// its choice. An overrun can only cost it points.
Reply HostSession::call(const Request& request, double seconds,
                        const std::vector<int>& descriptors) {
  try {
    return worker_.call(request, seconds, descriptors);
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    const Status status = fault.status();
    if (status == Status::build_error && std::holds_alternative<CallHost>(request))
      throw KernelFault(fault.cause(), explain_build_log(fault.what(), code_.kernels));
    if (status == Status::build_error || status == Status::timeout || status == Status::crash ||
        fault.cause() == Cause::overrun)
      throw;
    throw KernelFault(Cause::crash, fault.what());
  } catch (const MachineError& error) {
    if (worker_.has_ended()) throw;
    throw KernelFault(Cause::crash, error.what());
  }
}

void HostSession::hand(const Inputs& inputs) {
  std::ranges::copy(inputs.a, matrix(kA).begin());
  std::ranges::copy(inputs.b, matrix(kB).begin());
}

void HostSession::fill_c(float value) { std::ranges::fill(matrix(kC), value); }

HostReport HostSession::step(HostStep step, double seconds) {
  constexpr int kGlimpses = 64;
  const std::span<const float> c = matrix(kC);
  std::random_device secret;
  glimpses_ = {{std::ssize(c) - 1, 0}};
  while (glimpses_.size() < kGlimpses) glimpses_.emplace_back(secret() % c.size(), 0);
  const Request request = CallHost{step, code_.functions[size_t(step)]};
  launch_log_in(matrices_[kA].values()) = {};

  const HostClock clock;
  Reply reply = call(request, seconds);
  for (auto& [index, value] : glimpses_) value = c[index];
  step_ms_ = clock.milliseconds();

  worker_.enforce_limits(true);
  return std::move(reply.host);
}

std::vector<float> HostSession::result() const {
  std::vector<float> c(matrix(kC).begin(), matrix(kC).end());
  for (const auto& [index, value] : glimpses_) {
    if (!same_bits(c[index], value))
      throw KernelFault(Cause::wrong_result,
                        "C was still being written when it returned; wait with clFinish");
  }
  return c;
}

void HostSession::audit(const Inputs& inputs) {
  for (const Matrix which : kMatrices) {
    const int64_t elements = shape_.elements(which);
    const float* const start = matrix(which).data();
    const auto require = [&](int64_t index, float expected) {
      if (!same_bits(start[index], expected))
        throw fault_of({which, GuardHit::Access::write, index, elements}, "the host code");
    };
    for (int64_t i = 0; i < kHostMarginFloats; i++) {
      require(elements + i, kRedZoneFiller);
      require(-1 - i, kRedZoneFiller);
    }
    const std::span<const float> given = which == kA ? inputs.a : inputs.b;
    if (which == kC || std::memcmp(start, given.data(), given.size_bytes()) == 0) continue;
    for (int64_t i = 0; i < elements; i++) require(i, given[i]);
  }
  constexpr double kAuditSeconds = 60;
  if (guarding_ == Guarding::watched)
    call(CallHost{HostStep::audit, "the check of its buffers"}, kAuditSeconds);
}

void compile(const HostCode& code, const Settings& sandbox) {
  CompileHost request{.other_files = code.kernel_files};
  for (const auto& [name, ours] :
       {std::pair{"matmul.h", "matmul.h"}, {"mat_mul.h", "matmul.h"}, {"util.h", "util.h"}})
    request.other_files.push_back(
        {name, std::string(embedded_file(formatted("data/harness/{}", ours)))});
  std::optional<KernelFault> first_fault;
  for (const std::vector<SandboxFile>& units : code.builds) {
    try {
      request.units = units;
      Worker compiler(sandbox.worker_program, &sandbox.sandbox.value());
      start_worker(compiler, sandbox, false);
      compiler.call(request, build_limit_seconds({}, sandbox));
      const HostSession loadable(code, sandbox, {1, 1, 1}, Guarding::none);
      return;
    } catch (const KernelFault& fault) {
      if (fault.status() != Status::build_error) throw;
      if (!first_fault) first_fault = fault;
    }
  }
  throw KernelFault(first_fault.value());
}

}  // namespace sgemm::grader
