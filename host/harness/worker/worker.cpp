#include "harness/worker/worker.h"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/clock.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/linux/contention.h"
#include "harness/worker/linux/usage.h"

namespace sgemm {
namespace {

constexpr size_t kLongestOutput = 4096;
constexpr double kCheckMs = 20;  // between checks of what a confined worker uses

bool is_build(const Request& request) {
  return std::holds_alternative<Build>(request) || std::holds_alternative<CompileHost>(request);
}

std::string activity(const Request& request) {
  if (const auto* call = std::get_if<CallHost>(&request)) return call->function;
  if (std::holds_alternative<OpenHost>(request)) return "the start of the host code";
  if (is_build(request)) return "the build";
  return std::holds_alternative<Run>(request) || std::holds_alternative<Stream>(request)
             ? "the launch"
             : "the driver";
}

}  // namespace

Reply Worker::call(const Request& request, double seconds, const std::vector<int>& descriptors) {
  output_.clear();
  printed_bytes_ = 0;
  process_.resume();
  if (!send_frame(process_.socket(), FrameKind::message, encode(request), descriptors))
    fail_dead(request);
  const Frame frame = await_frame(request, seconds);
  if (sandbox_ != nullptr) process_.pause();
  collect_output();
  if (frame.kind == FrameKind::guard_hit && frame.bytes.size() == sizeof(GuardHit)) {
    GuardHit hit;
    std::memcpy(&hit, frame.bytes.data(), sizeof hit);
    if (hit.matrix >= kA && hit.matrix <= kC) throw fault_of(hit);
  }
  Reply reply = decode_reply(frame.bytes);
  if (reply.machine_fault || reply.cause != Cause::none) enforce_limits(true);
  if (reply.machine_fault) throw MachineError(reply.message);
  if (reply.cause != Cause::none) throw KernelFault(reply.cause, reply.message);
  return reply;
}

Frame Worker::await_frame(const Request& request, double seconds) {
  constexpr double kMostSlowdown = 20;
  const HostClock clock;
  // Most calls are over before it is worth reading what the scheduler has counted.
  std::optional<Contention> contention;
  double deadline = std::min(0.5, seconds / 10);
  std::array<pollfd, 2> watched = {
      {{process_.socket(), POLLIN, 0}, {process_.output(), POLLIN, 0}}};
  for (int64_t checks = 0;;) {
    if (clock.milliseconds() >= double(checks + 1) * kCheckMs) enforce_limits(++checks % 10 == 0);
    const double left_ms = std::clamp(1e3 * deadline - clock.milliseconds(), 0.0,
                                      sandbox_ != nullptr ? kCheckMs : 1e6);
    // A child that holds the socket open would otherwise hide the worker's death.
    const bool has_died = sandbox_ != nullptr && process_.has_died();
    if (poll(watched.data(), watched.size(), int(left_ms) + 1) < 0) continue;
    if (watched[1].revents != 0 && !collect_output()) watched[1].fd = -1;
    if (watched[0].revents != 0 && !reader_.read_some()) fail_dead(request);
    if (auto frame = reader_.take()) return std::move(*frame);
    if (has_died && watched[0].revents == 0) fail_dead(request);
    if (clock.seconds() <= deadline) continue;
    if (!contention) contention.emplace(process_.group());
    deadline = std::max(deadline, seconds + contention->lost_seconds());
    if (clock.seconds() > deadline) fail_late(request, seconds, false);
    if (clock.seconds() > kMostSlowdown * seconds) fail_late(request, seconds, true);
  }
}

void Worker::fail_late(const Request& request, double seconds, bool was_starved) {
  process_.finish();
  if (was_starved)
    throw MachineError(
        "the machine is so busy that a worker got almost no CPU time; try again later");
  throw KernelFault(
      Cause::timeout,
      formatted("{} did not finish in {}; look for {}{}", activity(request),
                format_seconds(seconds), is_build(request) ? "a runaway macro" : "an endless loop",
                // A student has no command line.
                sandbox_ == nullptr ? ", or raise --timeout" : ""));
}

double Worker::processor_seconds() const { return sgemm::processor_seconds(process_.group()); }

// Reads a pipeful at most, so that a flood cannot hold off the deadline. Returns false at the end.
bool Worker::collect_output() {
  std::array<char, 65536> chunk{};
  const ssize_t count = read(process_.output(), chunk.data(), chunk.size());
  printed_bytes_ += std::max<ssize_t>(count, 0);
  if (sandbox_ != nullptr && printed_bytes_ > sandbox_->confinement.limits.output_bytes) {
    process_.finish();
    throw OverLimit(
        formatted("the submission printed more than the {} allowed; remove its printf calls",
                  format_bytes(double(sandbox_->confinement.limits.output_bytes))));
  }
  if (count > 0 && output_.size() <= kLongestOutput) {
    output_.append(chunk.data(), count);
    if (output_.size() > kLongestOutput)
      output_.replace(kLongestOutput, std::string::npos, "\n[cut short]");
  }
  return count != 0;
}

void Worker::enforce_limits(bool with_files) {
  if (sandbox_ == nullptr) return;
  try {
    if (process_.group() != 0)
      require_modest_processes(process_.group(), sandbox_->confinement.limits);
    if (with_files) require_modest_files(sandbox_->confinement);
  } catch (const OverLimit&) {
    process_.finish();
    throw;
  }
}

void Worker::fail_dead(const Request& request) {
  constexpr size_t kLastWords = 300;
  const KernelFault end = process_.finish();
  std::string message = formatted("{} {}", activity(request), end.what());
  enforce_limits(true);
  // No submission may lose marks for being killed from outside.
  if (sandbox_ != nullptr && end.cause() == Cause::outside_kill) throw MachineError(message);
  collect_output();
  const std::string_view said = trim(output_);
  if (!said.empty())
    message.append("\n").append(said.substr(said.size() - std::min(said.size(), kLastWords)));
  throw KernelFault(end.cause(), message);
}

std::vector<DeviceInfo> list_devices(const std::filesystem::path& program) {
  constexpr double kSeconds = 60;
  try {
    return Worker(program).call(Start{}, kSeconds).devices;
  } catch (const KernelFault& fault) {
    throw MachineError(
        formatted("cannot list the OpenCL devices: {}\nTry clinfo, and remove the file of any "
                  "broken driver from /etc/OpenCL/vendors.",
                  fault.what()));
  }
}

}  // namespace sgemm
