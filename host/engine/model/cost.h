#pragma once

#include "base/device_info.h"
#include "engine/model/schedule.h"

// Predicts the time of a multiply kernel from its schedule. docs/model.md has the reasoning.

namespace sgemm {

struct Machine {
  int64_t cores = 1;
  double core_flops = 0;       // FP32, a second
  double bandwidth = 0;        // of the memory, in bytes a second; infinite if not known
  double cache_bandwidth = 0;  // of the last-level cache
  double cache_bytes = 0;      // that stay there from one call to the next
  double launch_us = 0;        // of each kernel
  double mma_flops = 0;        // of a core's tensor cores, by each instruction; 0 if not known
  double wgmma_flops = 0;
};

// OpenCL tells few of these figures, so a GPU is taken for an H100 with another number of cores.
Machine estimate_machine(const DeviceInfo& device);

// How fast one variant of a kernel was measured to be.
struct Speed {
  double peak_share = 1;   // of core_flops, in a core that is full; tensor cores exceed 1
  double stall_us = 0;     // of each k-block, which only other work-groups can fill
  double turn_us = 0;      // to start a work unit and store its sums
  double unaligned_c = 1;  // how much longer that takes for a whole tile, as C lies in this call
};

struct TileKernel {
  Tile tile;
  int64_t resident = 1;  // work-groups that a core holds at once
  Speed speed;
  int64_t element_bytes = 4;    // of A, B and C; partial sums are always FP32
  double least_k_block_us = 0;  // that the tensor cores need for a k-block
};

// Flops and bytes are for the whole device, and count the padding of tiles.
struct Cost {
  double flops = 0;
  double read_bytes = 0;    // from memory, starting with cold caches
  double loaded_bytes = 0;  // by the work-groups, from memory or the cache
  double written_bytes = 0;
  double compute_us = 0;
  double memory_us = 0;
  double launch_us = 0;  // with adding up any partial sums
  double predicted_us = 0;
};

Cost predict(const Machine& machine, const TileKernel& kernel, const Schedule& schedule);

// The share of `launch_us` that one more short kernel adds to a call.
constexpr double kLaterLaunch = 0.72;

// For a kernel that reads so many bytes and writes them again, before the multiply.
void add_copy(const Machine& machine, double bytes, Cost& cost);

}  // namespace sgemm
