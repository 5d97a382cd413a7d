// One run of `sgemm transfer`.

#include <numeric>
#include <span>

#include "base/arithmetic.h"
#include "base/clock.h"
#include "base/format.h"
#include "base/status.h"
#include "harness/worker/backends/transfer_buffer.h"
#include "probe/probe_device.h"

namespace sgemm {

std::vector<double> time_round_trip(ProbeDevice& probed, TransferMode mode, int64_t bytes) {
  const bool on_cpu = probed.device.kind == DeviceKind::cpu;
  const int64_t run = on_cpu ? 65536 : 1;
  const int64_t items = on_cpu ? 1 : std::min<int64_t>(256, probed.device.max_group_items);
  cl::Kernel& kernel =
      probed.programs.kernel("kernels/probes/increment", "increment", {{"RUN", run}});
  const uint64_t count = bytes / sizeof(uint32_t);
  // Each run has other values, so that what the last one left in memory cannot pass.
  static uint32_t first = 0;
  first += 1000;

  std::vector<double> phases;
  const auto time_phase = [&](const auto& work) {
    const HostClock clock;
    work();
    probed.queue.finish();
    phases.push_back(clock.milliseconds());
  };
  std::unique_ptr<TransferBuffer> transfer_buffer;
  std::span<uint32_t> written;
  uint64_t sum = 0;
  time_phase([&] { transfer_buffer = make_transfer_buffer(mode, probed.queue, bytes); });
  time_phase([&] {
    written = {static_cast<uint32_t*>(transfer_buffer->open()), count};
    std::iota(written.begin(), written.end(), first);
  });
  time_phase([&] { transfer_buffer->send(); });
  time_phase([&] {
    if (mode == TransferMode::host) {
      for (uint32_t& word : written) word++;
      return;
    }
    transfer_buffer->set_as_argument(kernel, 0);
    kernel.setArg(1, cl_ulong{count});
    probed.queue.enqueueNDRangeKernel(kernel, cl::NullRange,
                                      round_up(ceil_div(int64_t(count), run), items), items);
  });
  time_phase([&] {
    const auto* words = static_cast<const uint32_t*>(transfer_buffer->fetch());
    sum = std::accumulate(words, words + count, uint64_t{0});
    transfer_buffer->close();
  });
  time_phase([&] { transfer_buffer.reset(); });
  const uint64_t expected = count * (first + 1) + count * (count - 1) / 2;
  if (sum != expected)
    throw KernelFault(Cause::wrong_result,
                      formatted("the data came back with the sum {}, not {}", sum, expected));
  return phases;
}

}  // namespace sgemm
