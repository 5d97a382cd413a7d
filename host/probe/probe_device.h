#pragma once

#include "base/device_info.h"
#include "engine/gemm/programs.h"
#include "harness/worker/protocol.h"
#include "harness/worker/transfer_mode.h"

namespace sgemm {

// A device that is open for measuring. Each function checks the results of what it runs, and throws
// a `wrong` KernelFault if they are not those expected.
struct ProbeDevice {
  explicit ProbeDevice(const cl::Device& opened);

  DeviceInfo device;
  Programs programs;
  cl::CommandQueue queue;
};

// Runs a one-dimensional kernel whose first two arguments are left for its `totals`, one word for
// each work-item, and its `rounds`.
class CountingKernel {
 public:
  // A round adds `count_each_round` to each total.
  CountingKernel(ProbeDevice& probed, cl::Kernel kernel, int64_t groups, int64_t items,
                 uint32_t count_each_round);

  // Returns the device's time for it.
  double seconds_for(int32_t rounds);
  // Of the last run's totals.
  double checksum() const { return checksum_; }

 private:
  ProbeDevice& probed_;
  cl::Kernel kernel_;
  int64_t groups_, items_;
  uint32_t count_each_round_;
  cl::Buffer totals_;
  double checksum_ = 0;
};

Readings measure_throughput(ProbeDevice& probed, Instrument instrument);
Readings measure_issue_rate(ProbeDevice& probed, Instrument instrument, int64_t items);
// The milliseconds of each phase, as kPhaseNames lists them.
std::vector<double> time_round_trip(ProbeDevice& probed, TransferMode mode, int64_t bytes);

// What a worker does for TakeReadings and RoundTrip.
Readings answer_probe(const Request& request, const cl::Device& device);

}  // namespace sgemm
