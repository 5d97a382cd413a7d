#include "harness/panels/multi_device_executor.h"

#include <algorithm>
#include <bit>
#include <future>
#include <utility>

#include "base/clock.h"
#include "base/format.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "harness/panels/partition.h"
#include "harness/trial/limits.h"
#include "harness/verify/poison.h"

namespace sgemm {

int64_t DeviceGroup::memory_of(const DeviceInfo& device) const {
  // Such a device's panels compete with the matrices themselves.
  constexpr int64_t kMostOfHostBytes = 1024 * kMebibyte;
  const int64_t usual = device.shares_host_memory ? std::min(device.memory_bytes, kMostOfHostBytes)
                                                  : device.memory_bytes;
  return std::min(memory_bytes.value_or(usual), device.memory_bytes);
}

MultiDeviceExecutor::MultiDeviceExecutor(const Candidate& candidate, const Settings& settings,
                                         const DeviceGroup& group)
    : Executor(candidate), group_(group) {
  for (const DeviceInfo& device : group.devices) {
    Settings own = settings;
    own.device = device;
    members_.emplace_back(candidate, std::move(own));
  }
}

// Returns the description of the first launch.
std::string MultiDeviceExecutor::plan_members(const Shape& shape, Progress& progress) {
  std::string description;
  std::string obstacle;
  for (Member& member : members_) {
    try {
      const Plan plan = member.plan(shape, progress);
      member.launch = plan.launch;
      if (description.empty()) description = plan.description;
    } catch (const KernelFault& fault) {
      if (fault.status() != Status::unsupported) throw;
      member.takes_part = false;
      obstacle = fault.what();
      notes_.push_back(
          formatted("device {} is left out: {}", member.settings().device.index, obstacle));
    }
  }
  if (std::ranges::any_of(members_, &Member::takes_part)) return description;
  throw KernelFault(Cause::unsupported, obstacle);
}

// A small product gives the first speeds, and compiles what is compiled at first use.
TrialState MultiDeviceExecutor::prepare(const Workload& workload, Progress& progress) {
  constexpr double kWorthSayingSeconds = 10;
  std::string description;
  Outcome outcome = after_step({.kernel = candidate().name, .shape = workload.shape}, [&] {
    description = plan_members(workload.shape, progress);
    const Operands small({shrink(workload.shape, 512)}, GuardedEnd::start);
    const double ms = execute({}, small, {.finite_poison = true, .warm_ups = 1}).samples[0].host_ms;
    release(false);
    const double seconds = ms / 1e3 * workload.shape.flops() / small.shape().flops();
    if (candidate().engine == Engine::file && group_.devices[0].kind == DeviceKind::cpu &&
        seconds >= kWorthSayingSeconds)
      progress.announce(
          formatted("{} may take roughly {} for one call; --kernel chooses the kernels to run",
                    candidate().name, format_seconds(seconds)));
  });
  outcome.values_right = outcome.ok();
  outcome.settings = description;
  return {this, trial(workload), outcome};
}

// A user's kernel may need multiples of its tile, so its parts are as round as its sizes.
int64_t MultiDeviceExecutor::unit_for(const Shape& shape) const {
  constexpr int64_t kLargestTile = 256;
  return candidate().built_in
             ? 1
             : std::max({std::gcd(shape.m, kLargestTile), std::gcd(shape.n, kLargestTile),
                         std::gcd(shape.k, kLargestTile)});
}

Stream MultiDeviceExecutor::stream_for(Member& member, const Shape& whole, int64_t first_row,
                                       int64_t rows, bool finite_poison) const {
  const DeviceInfo& device = member.settings().device;
  Stream stream{cut_into_panels(whole, first_row, rows,
                                panel_room(device, group_.memory_of(device)), unit_for(whole)),
                finite_poison || member.reads_c(member.launch)};
  for (Panel& panel : stream.panels) panel.launch = member.bind(member.launch, panel.shape);
  return stream;
}

// The rows are shared by the speeds that are known.
MultiDeviceExecutor::Pass MultiDeviceExecutor::run(const Operands& operands, bool finite_poison) {
  constexpr int64_t kUnitsEach = 16;  // so that rounding costs a few percent at most
  const Shape& whole = operands.shape();
  std::vector<double> speeds;
  speeds.reserve(members_.size());
  for (const Member& member : members_) speeds.push_back(member.takes_part ? member.speed : 0);
  const auto fine = int64_t(std::bit_floor(uint64_t(whole.m) / (kUnitsEach * speeds.size()) + 1));
  const int64_t unit = std::max(std::min<int64_t>(fine, 128), std::gcd(unit_for(whole), whole.m));
  const std::vector<int64_t> rows = share_rows(whole.m, speeds, unit);

  Pass pass;
  std::vector<Stream> streams;
  for (int64_t first_row = 0; Member & member : members_) {
    const int64_t own = rows[streams.size()];
    streams.push_back(stream_for(member, whole, first_row, own, finite_poison));
    pass.shares.push_back({member.settings().device.index, own, std::ssize(streams.back().panels)});
    first_row += own;
    // Here, as a worker ends with the thread that started it.
    if (own > 0) member.runner().load_for_streams(operands);
  }
  operands.wipe_c();

  const HostClock clock;
  std::vector<std::future<Reply>> replies(members_.size());
  for (size_t i = 0; i < members_.size(); i++) {
    if (rows[i] == 0) continue;
    const double seconds = launch_limit_seconds(candidate(), members_[i].settings(),
                                                {rows[i], whole.n, whole.k, whole.batch}, {}) +
                           double(whole.bytes()) / 1e7;
    replies[i] = std::async(std::launch::async, [&, i, seconds] {
      return members_[i].runner().stream(streams[i], seconds);
    });
  }
  for (size_t i = 0; i < members_.size(); i++) {
    if (rows[i] == 0) continue;
    const Reply reply = replies[i].get();
    pass.shares[i].ms = reply.transfer_ms;
    pass.route.bits |= reply.route.bits;
    if (const auto repaired = reply.route.repaired)
      pass.route.repaired =
          pass.route.repaired.value_or(0) + *repaired * double(rows[i]) / double(whole.m);
  }
  pass.ms = clock.milliseconds();
  return pass;
}

// Of the devices that had a share. The others keep their speeds in proportion.
void MultiDeviceExecutor::learn_speeds(const Pass& pass) {
  double before = 0;
  double after = 0;
  for (size_t i = 0; i < members_.size(); i++) {
    if (pass.shares[i].rows == 0) continue;
    before += std::exchange(members_[i].speed, double(pass.shares[i].rows) / pass.shares[i].ms);
    after += members_[i].speed;
  }
  for (size_t i = 0; i < members_.size(); i++)
    members_[i].speed *= pass.shares[i].rows == 0 ? after / before : 1;
}

void MultiDeviceExecutor::settle(const Operands& operands, double seconds) {
  constexpr int kMostCalls = 3;
  const HostClock clock;
  for (int call = 0; members_.size() > 1 && call < kMostCalls && clock.seconds() < seconds; call++)
    learn_speeds(run(operands, false));
  leave_out_hindrances(operands);
  is_settled_ = true;
}

// Each device needs all of B, so a slow one can cost more time than its few rows save.
void MultiDeviceExecutor::leave_out_hindrances(const Operands& operands) {
  std::vector<Member*> ranked;
  for (Member& member : members_) {
    if (member.takes_part) ranked.push_back(&member);
  }
  std::ranges::sort(ranked, {}, &Member::speed);
  // The first call with new shares makes their buffers.
  const auto settled_ms = [&] {
    return std::min(run(operands, false).ms, run(operands, false).ms);
  };
  std::optional<double> with_ms;
  for (Member* slowest : ranked) {
    const DeviceInfo& device = slowest->settings().device;
    if (are_alike(device, ranked.back()->settings().device)) return;
    if (!with_ms) with_ms = settled_ms();
    slowest->takes_part = false;
    const double without_ms = settled_ms();
    if (without_ms > *with_ms) {
      slowest->takes_part = true;
      return;
    }
    with_ms = without_ms;
    notes_.push_back(
        formatted("device {} is left out: the product is no faster with it", device.index));
  }
}

Computed MultiDeviceExecutor::execute(const Trial& /*trial*/, const Operands& operands,
                                      const Calls& calls) {
  Computed computed{operands.c(),
                    poison_value(calls.finite_poison || members_[0].reads_c(members_[0].launch))};
  for (int i = -calls.warm_ups; i < calls.samples; i++) {
    const Pass pass = run(operands, calls.finite_poison);
    if (i < 0) continue;
    computed.samples.push_back({pass.ms, pass.ms, pass.ms});
    if (!is_settled_) {
      learn_speeds(pass);
    } else if (std::exchange(has_buffers_, true)) {
      passes_.push_back(pass);
    }
  }
  return computed;
}

void MultiDeviceExecutor::release(bool more_follow) {
  if (more_follow) return;
  for (Member& member : members_) member.release(false);
}

Outcome MultiDeviceExecutor::annotated(const Trial& /*trial*/, Outcome outcome) {
  outcome.notes = std::exchange(notes_, {});
  if (outcome.status() == Status::wrong) outcome.message = "in panels, " + outcome.message;
  if (passes_.empty()) return outcome;
  outcome.route = passes_.back().route;
  outcome.shares = passes_.back().shares;
  for (size_t i = 0; i < outcome.shares.size(); i++) {
    std::vector<double> times;
    std::ranges::transform(passes_, std::back_inserter(times),
                           [&](const Pass& pass) { return pass.shares[i].ms; });
    outcome.shares[i].ms = median(times);
  }
  return outcome;
}

}  // namespace sgemm
