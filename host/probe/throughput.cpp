// The probes that any OpenCL device can run.

#include <algorithm>
#include <bit>
#include <functional>

#include "base/arithmetic.h"
#include "base/clock.h"
#include "probe/probe_device.h"

namespace sgemm {
namespace {

// How kernels/probes/throughput.cl is built and launched.
struct Strain {
  explicit Strain(const DeviceInfo& device)
      : on_cpu(device.kind == DeviceKind::cpu),
        width(on_cpu ? device.cpu_vector_floats() : 4),
        chains(on_cpu ? 12 : 4),
        items(on_cpu ? 1
                     : int64_t(std::bit_floor<uint64_t>(
                           std::min<int64_t>(256, device.max_group_items)))),
        groups(32 * device.compute_units) {}

  cl::Kernel& kernel(ProbeDevice& probed, const std::string& entry) const {
    return probed.programs.kernel(
        "kernels/probes/throughput", entry,
        {{"WIDTH", width}, {"ON_CPU", int64_t{on_cpu}}, {"CHAINS", chains}});
  }

  bool on_cpu;
  int64_t width, chains, items, groups;
};

// Many short runs, so that some have the machine to themselves.
std::vector<double> repeat_for(double seconds, const std::function<double()>& run) {
  constexpr size_t kLeastRuns = 10;
  run();
  std::vector<double> values;
  for (const HostClock clock; values.size() < kLeastRuns || clock.seconds() < seconds;)
    values.push_back(run());
  return values;
}

// In billions a second, of what the whole launch does `each_round` of.
std::vector<double> rates_of(CountingKernel kernel, double each_round, double seconds) {
  constexpr double kLongEnough = 0.01;
  constexpr int32_t kMostRounds = 1 << 23;  // a float counts no further than twice that
  int32_t rounds = 256;
  kernel.seconds_for(rounds);
  while (rounds < kMostRounds && kernel.seconds_for(rounds) < kLongEnough) rounds *= 2;
  return repeat_for(seconds,
                    [&] { return 1e-9 * each_round * rounds / kernel.seconds_for(rounds); });
}

std::vector<double> fma_rates(ProbeDevice& probed, const Strain& strain) {
  std::vector<float> zeros(strain.width);
  const cl::Buffer start(probed.queue, zeros.begin(), zeros.end(), true);
  cl::Kernel& kernel = strain.kernel(probed, "multiply_add");
  kernel.setArg(2, 1.0f);
  kernel.setArg(3, start);
  const int64_t each = strain.chains * strain.width;
  return rates_of({probed, kernel, strain.groups, strain.items, uint32_t(each)},
                  2.0 * double(each * strain.groups * strain.items), 2);
}

std::vector<double> local_rates(ProbeDevice& probed, const Strain& strain) {
  return rates_of({probed, strain.kernel(probed, "read_local"), strain.groups, strain.items,
                   uint32_t(strain.width)},
                  double(strain.width * kFloatBytes * strain.groups * strain.items), 0.5);
}

std::vector<double> global_rates(ProbeDevice& probed, const Strain& strain) {
  const DeviceInfo& device = probed.device;
  const int32_t rounds = strain.on_cpu ? 32768 : 64;
  const int64_t group_bytes = strain.items * rounds * strain.width * kFloatBytes;
  // Far more than the caches hold, where the device has the room.
  const int64_t wanted = std::clamp(16 * device.cache_bytes, 512 * kMebibyte, 2048 * kMebibyte);
  const int64_t groups = std::max<int64_t>(
      1, std::min({wanted, device.max_buffer_bytes, device.memory_bytes / 4}) / group_bytes);
  const cl::Buffer words(probed.programs.context(), CL_MEM_READ_WRITE, groups * group_bytes);
  cl::Kernel& fill = strain.kernel(probed, "fill_with_ones");
  fill.setArg(0, words);
  probed.queue.enqueueNDRangeKernel(fill, cl::NullRange, groups * strain.items * rounds);
  cl::Kernel& read = strain.kernel(probed, "read_global");
  read.setArg(2, words);
  CountingKernel kernel(probed, read, groups, strain.items, uint32_t(strain.width));
  return repeat_for(
      1, [&] { return 1e-9 * double(groups * group_bytes) / kernel.seconds_for(rounds); });
}

// For each of so many launches, with one wait at their end.
std::vector<double> launch_times(ProbeDevice& probed, const Strain& strain, int launches) {
  const cl::Kernel& kernel = strain.kernel(probed, "do_nothing");
  const cl::CommandQueue unprofiled(probed.programs.context(), probed.programs.device());
  return repeat_for(0.2, [&] {
    const HostClock clock;
    for (int i = 0; i < launches; i++) unprofiled.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
    unprofiled.finish();
    return 1e6 * clock.seconds() / launches;
  });
}

}  // namespace

Readings measure_throughput(ProbeDevice& probed, Instrument instrument) {
  const Strain strain(probed.device);
  switch (instrument) {
    case Instrument::fma:
      return {fma_rates(probed, strain)};
    case Instrument::global_bandwidth:
      return {global_rates(probed, strain)};
    case Instrument::local_bandwidth:
      return {local_rates(probed, strain)};
    default:
      return {launch_times(probed, strain, instrument == Instrument::launch_latency ? 1 : 200)};
  }
}

}  // namespace sgemm
