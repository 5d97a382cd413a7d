#include "trial/transfer_study.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/format.h"
#include "core/statistics.h"
#include "core/strings.h"
#include "trial/device_queue.h"
#include "worker/linux/host_memory.h"
#include "worker/worker.h"

namespace sgemm {
namespace {

void require_room_for_block(const DeviceInfo& device, int64_t bytes) {
  constexpr int64_t kLargest = int64_t{8} << 30;  // its words are counted in 32 bits
  // The host's block, the driver's copy of it, and on a CPU the buffer itself.
  const int64_t room = std::min({kLargest, device.max_buffer_bytes, available_host_bytes() / 3});
  if (bytes > room) {
    throw InputError(
        formatted("{} is too large: the limit here is {}, the least of 8 GiB, the device's "
                  "largest buffer and a third of the free memory; lower --size",
                  format_bytes(double(bytes)), format_bytes(double(room))));
  }
}

// Each way has a process of its own, so that none inherits another's memory or its fault.
WayOutcome time_way(const Settings& settings, Way way, int64_t bytes, int64_t repeats,
                    Progress& progress) {
  const double seconds = 120 + double(bytes) / 2e7;
  WayOutcome outcome{way};
  std::array<std::vector<double>, kPhaseNames.size()> phases;
  std::vector<double> totals;
  try {
    Worker worker(settings.worker_program);
    worker.call(Start{}, seconds);
    // Drivers compile, and set up their copying, at the first use.
    worker.call(RoundTrip{settings.device.index, way, std::min(bytes, 64 * kMebibyte)}, seconds);
    for (int64_t run = 1; run <= repeats; run++) {
      progress.step(formatted("[{}/{}] {}: run {} of {}", int(way) + 1, kWayNames.size(),
                              to_string(way), run, repeats));
      const std::vector<double> ms =
          worker.call(RoundTrip{settings.device.index, way, bytes}, seconds).readings.values;
      for (size_t phase = 0; phase < phases.size(); phase++) phases[phase].push_back(ms.at(phase));
      totals.push_back(std::accumulate(ms.begin(), ms.end(), 0.0));
    }
  } catch (const KernelFault& fault) {
    return {way, fault.status(), fault.what()};
  }
  std::transform(phases.begin(), phases.end(), outcome.phases_ms.begin(), median);
  if (repeats > 1) outcome.spread = relative_spread(totals);
  return outcome;
}

}  // namespace

double WayOutcome::total_ms() const {
  return std::accumulate(phases_ms.begin(), phases_ms.end(), 0.0);
}

double WayOutcome::moving_ms() const {
  return std::accumulate(phases_ms.begin() + 2, phases_ms.end() - 1, 0.0);
}

bool TransferStudy::passed() const {
  return std::all_of(outcomes.begin(), outcomes.end(), [](const WayOutcome& outcome) {
    return outcome.status == Status::ok || outcome.status == Status::unsupported;
  });
}

const WayOutcome* TransferStudy::best_by(double (WayOutcome::*ms)() const) const {
  const WayOutcome* best = nullptr;
  for (const WayOutcome& outcome : outcomes) {
    if (outcome.status == Status::ok && outcome.way != Way::host &&
        (best == nullptr || (outcome.*ms)() < (best->*ms)()))
      best = &outcome;
  }
  return best;
}

TransferStudy study_transfers(const Settings& settings, int64_t bytes, int64_t repeats,
                              Progress& progress) {
  require_room_for_block(settings.device, bytes);
  TransferStudy study{settings.device, bytes, repeats};
  DeviceQueue queue(settings.device, progress);
  for (size_t way = 0; way < kWayNames.size(); way++) {
    queue.take_turn(
        [&] { study.outcomes.push_back(time_way(settings, Way(way), bytes, repeats, progress)); });
    const WayOutcome& outcome = study.outcomes.back();
    progress.announce(formatted("[{}/{}] {}: {}", way + 1, kWayNames.size(), kWayNames[way],
                                to_string(outcome.status)));
  }
  return study;
}

void require_way(const Settings& settings, Way way) {
  if (way == Way::host)
    throw InputError("the way host has no device; --peer openblas multiplies in the host's memory");
  Progress silent;
  if (const WayOutcome outcome = time_way(settings, way, kMebibyte, 1, silent);
      outcome.status != Status::ok) {
    throw InputError(formatted("{} cannot be used: {}; `sgemm transfer` lists the ways that can",
                               to_string(way), outcome.message));
  }
}

}  // namespace sgemm
