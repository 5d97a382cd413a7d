#pragma once

#include <vector>

namespace sgemm {

enum class Instrument {
  fma,               // GFLOP/s
  global_bandwidth,  // GB/s
  local_bandwidth,   // GB/s
  launch_latency,    // us, from the host to the kernel's end and back
  launch_interval,   // us, of launches that follow each other
  // These give FLOP per SM per cycle, on NVIDIA.
  fma_issue,
  mma_issue,
  wgmma_issue,
};

// What the runs of an instrument gave.
struct Readings {
  std::vector<double> values;
  // For an issue rate:
  double flops_per_instruction = 0;
  double full_clock_mhz = 0;
  double checksum = 0;
};

}  // namespace sgemm
