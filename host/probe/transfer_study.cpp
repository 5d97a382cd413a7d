#include "probe/transfer_study.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/format.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "harness/trial/device_queue.h"
#include "harness/worker/linux/host_memory.h"
#include "harness/worker/worker.h"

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
ModeOutcome time_mode(const Settings& settings, TransferMode mode, int64_t bytes, int64_t repeats,
                      Progress& progress) {
  const double seconds = 120 + double(bytes) / 2e7;
  ModeOutcome outcome{mode};
  std::array<std::vector<double>, kPhaseNames.size()> phases;
  std::vector<double> totals;
  try {
    Worker worker(settings.worker_program);
    worker.call(Start{}, seconds);
    // Drivers compile, and set up their copying, at the first use.
    worker.call(RoundTrip{settings.device.index, mode, std::min(bytes, 64 * kMebibyte)}, seconds);
    for (int64_t run = 1; run <= repeats; run++) {
      progress.step(formatted("[{}/{}] {}: run {} of {}", int(mode) + 1, kTransferModeNames.size(),
                              to_string(mode), run, repeats));
      const std::vector<double> ms =
          worker.call(RoundTrip{settings.device.index, mode, bytes}, seconds).readings.values;
      for (size_t phase = 0; phase < phases.size(); phase++) phases[phase].push_back(ms.at(phase));
      totals.push_back(std::accumulate(ms.begin(), ms.end(), 0.0));
    }
  } catch (const KernelFault& fault) {
    return {mode, fault.status(), fault.what()};
  }
  std::transform(phases.begin(), phases.end(), outcome.phases_ms.begin(), median);
  if (repeats > 1) outcome.spread = relative_spread(totals);
  return outcome;
}

}  // namespace

double ModeOutcome::total_ms() const {
  return std::accumulate(phases_ms.begin(), phases_ms.end(), 0.0);
}

double ModeOutcome::moving_ms() const {
  return std::accumulate(phases_ms.begin() + 2, phases_ms.end() - 1, 0.0);
}

bool TransferStudy::passed() const {
  return std::ranges::all_of(outcomes, [](const ModeOutcome& outcome) {
    return outcome.status == Status::ok || outcome.status == Status::unsupported;
  });
}

const ModeOutcome* TransferStudy::best_by(double (ModeOutcome::*ms)() const) const {
  const ModeOutcome* best = nullptr;
  for (const ModeOutcome& outcome : outcomes) {
    if (outcome.status == Status::ok && outcome.mode != TransferMode::host &&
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
  for (size_t mode = 0; mode < kTransferModeNames.size(); mode++) {
    queue.take_turn([&] {
      study.outcomes.push_back(time_mode(settings, TransferMode(mode), bytes, repeats, progress));
    });
    const ModeOutcome& outcome = study.outcomes.back();
    progress.announce(formatted("[{}/{}] {}: {}", mode + 1, kTransferModeNames.size(),
                                kTransferModeNames[mode], to_string(outcome.status)));
  }
  return study;
}

void require_transfer_mode(const Settings& settings, TransferMode mode) {
  if (mode == TransferMode::host)
    throw InputError(
        "the strategy host uses no device; --peer openblas multiplies in the host's memory");
  if (const ModeOutcome outcome = time_mode(settings, mode, kMebibyte, 1, no_progress());
      outcome.status != Status::ok) {
    throw InputError(
        formatted("{} cannot be used: {}; `sgemm transfer` lists the strategies that can",
                  to_string(mode), outcome.message));
  }
}

}  // namespace sgemm
