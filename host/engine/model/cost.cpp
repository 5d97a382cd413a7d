#include "engine/model/cost.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"

namespace sgemm {
namespace {

constexpr double kMicroseconds = 1e6;

// The busiest core's time, where each of the jobs has so many k-blocks and turns.
double jobs_us(const Machine& machine, const TileKernel& kernel, double work_us, int64_t jobs,
               int64_t k_blocks, double turns) {
  const auto together_us = [&](int64_t count) {
    if (count == 0) return 0.0;
    const auto groups = double(count);
    return turns * kernel.speed.turn_us * std::sqrt(groups) +
           double(k_blocks) * std::hypot(groups * work_us, kernel.speed.stall_us);
  };
  const int64_t each = ceil_div(jobs, machine.cores);
  const int64_t full_rounds = each / kernel.resident;
  return double(full_rounds) * together_us(kernel.resident) + together_us(each % kernel.resident);
}

double compute_us(const Machine& machine, const TileKernel& kernel, const Schedule& schedule) {
  const Tile& tile = kernel.tile;
  const bool streams = schedule.second_units() > 0;
  const double work_us = std::max(
      kernel.least_k_block_us, kMicroseconds * 2 * double(tile.m) * double(tile.n) *
                                   double(tile.k) / (machine.core_flops * kernel.speed.peak_share));
  const double whole_us = jobs_us(machine, kernel, work_us, schedule.whole_tiles, schedule.k_blocks,
                                  kernel.speed.unaligned_c);
  if (schedule.sharers == 0) return whole_us;
  const int64_t share =
      ceil_div(int64_t{schedule.shared_tiles} * schedule.k_blocks, schedule.sharers);
  return whole_us + jobs_us(machine, kernel, work_us, schedule.sharers, share, streams ? 2 : 1);
}

// The tiles in flight form a window on C, and read its rows of A and columns of B once between
// them. What the cache can hold until the window comes back is not read again.
double memory_reads(const Machine& machine, const TileKernel& kernel, const Schedule& schedule,
                    double a_bytes, double b_bytes) {
  const int64_t in_flight = machine.cores * kernel.resident;
  const int64_t across =
      std::min<int64_t>(schedule.tiles_across, ceil_div(in_flight, schedule.band));
  const int64_t down = std::min<int64_t>(
      schedule.tiles_down,
      std::max<int64_t>(std::min<int64_t>(schedule.band, in_flight), in_flight / across));
  const double a_passes = double(schedule.tiles_across) / double(across);
  const double b_passes = double(schedule.tiles_down) / double(down);
  const auto is_kept = [&](double bytes) { return bytes / schedule.batch <= machine.cache_bytes; };
  return a_bytes * (is_kept(a_bytes / b_passes) ? 1 : a_passes) +
         b_bytes * (is_kept(b_bytes) ? 1 : b_passes);
}

// The larger of two limits, and a little more where they are close and so overlap badly.
double slower_of(double a, double b) {
  constexpr double kSharpness = 8;
  const double larger = std::max(a, b);
  return larger * std::pow(1 + std::pow(std::min(a, b) / larger, kSharpness), 1 / kSharpness);
}

}  // namespace

Machine estimate_machine(const DeviceInfo& device) {
  const auto cores = double(device.compute_units);
  return {.cores = device.compute_units,
          .core_flops = 0.507e12,
          .bandwidth = 20.5e9 * cores,
          .cache_bandwidth = 66.7e9 * cores,
          .cache_bytes = 0.2e6 * cores,
          .launch_us = 3.8};
}

Cost predict(const Machine& machine, const TileKernel& kernel, const Schedule& schedule) {
  const Tile& tile = kernel.tile;
  const Shape shape = schedule.shape();
  const double k_blocks = double(schedule.whole_tiles + schedule.shared_tiles) * schedule.k_blocks;
  const auto partial_bytes = double(schedule.partial_bytes());
  const auto bytes = [&](Matrix matrix) {
    return double(shape.elements(matrix)) * double(kernel.element_bytes);
  };
  const double loads = bytes(kA) * schedule.tiles_across + bytes(kB) * schedule.tiles_down;
  const double reads = memory_reads(machine, kernel, schedule, bytes(kA), bytes(kB));
  const bool stays_cached = bytes(kA) + bytes(kB) + bytes(kC) <= machine.cache_bytes;
  Cost cost{.flops = 2 * k_blocks * double(tile.m) * double(tile.n) * double(tile.k),
            .read_bytes = reads + partial_bytes,
            .loaded_bytes = loads + partial_bytes,
            .written_bytes = bytes(kC) + partial_bytes,
            .compute_us = compute_us(machine, kernel, schedule),
            .launch_us = machine.launch_us};
  cost.memory_us =
      kMicroseconds * std::max(stays_cached ? 0 : (reads + bytes(kC)) / machine.bandwidth,
                               loads / machine.cache_bandwidth);
  if (schedule.sharers > 0) {
    constexpr double kPasses = 2.4;  // the slots are written and read, and C is written after
    const double bandwidth = machine.cache_bytes > 0 ? machine.cache_bandwidth : machine.bandwidth;
    cost.launch_us += machine.launch_us + kMicroseconds * kPasses * partial_bytes / bandwidth;
  }
  cost.predicted_us = cost.launch_us + slower_of(cost.compute_us, cost.memory_us);
  return cost;
}

void add_copy(const Machine& machine, double bytes, Cost& cost) {
  constexpr double kPasses = 2.25;  // a copy does not reach the bandwidth of a read
  cost.read_bytes += bytes;
  cost.loaded_bytes += bytes;
  cost.written_bytes += bytes;
  cost.predicted_us +=
      kLaterLaunch * machine.launch_us + kMicroseconds * kPasses * bytes / machine.bandwidth;
}

}  // namespace sgemm
