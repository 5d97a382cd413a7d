// The probes of kernels/probes/issue.cl.

#include <algorithm>

#include "base/statistics.h"
#include "base/status.h"
#include "probe/probe_device.h"

namespace sgemm {
namespace {

struct Instruction {
  const char* stem;
  int64_t items;  // that issue one together
  int64_t each_round;
  double flops;
  uint32_t count_each_round;  // that a work-item's sums rise by
  int32_t rounds;
};

Instruction instruction_of(Instrument instrument) {
  switch (instrument) {
    case Instrument::fma_issue:
      return {"kernels/probes/fma", 32, 16, 2 * 32, 16, 32768};
    case Instrument::mma_issue:
      return {"kernels/probes/mma", 32, 4, 2 * 16 * 8 * 16, 16 * 16, 16384};
    default:
      return {"kernels/probes/wgmma", 128, 4, 2 * 64 * 128 * 16, 4 * 64 * 16, 2048};
  }
}

// `Reading` of issue.cl.
struct SmReading {
  cl_ulong cycles, sm;
};

// Work-groups that shared an SM shared its issue slots too.
double usual_cycles(const std::vector<SmReading>& readings) {
  std::vector<double> cycles;
  for (const SmReading& reading : readings) {
    const auto is_there = [&](const SmReading& other) { return other.sm == reading.sm; };
    if (std::ranges::count_if(readings, is_there) == 1) cycles.push_back(double(reading.cycles));
  }
  if (cycles.empty()) throw KernelFault(Cause::unsupported, "no work-group had an SM to itself");
  return median(cycles);
}

}  // namespace

Readings measure_issue_rate(ProbeDevice& probed, Instrument instrument, int64_t items) {
  constexpr int kRuns = 10;
  const Instruction instruction = instruction_of(instrument);
  std::vector<SmReading> sms(probed.device.compute_units);
  const size_t bytes = sms.size() * sizeof(SmReading);
  const cl::Buffer buffer(probed.programs.context(), CL_MEM_WRITE_ONLY, bytes);
  cl::Kernel& issue = probed.programs.kernel(instruction.stem, "issue", {{"ITEMS", items}});
  issue.setArg(2, 1.0f);
  issue.setArg(3, buffer);
  CountingKernel kernel(probed, issue, std::ssize(sms), items, instruction.count_each_round);
  const int64_t issued = items / instruction.items * instruction.each_round * instruction.rounds;

  Readings readings{
      .flops_per_instruction = instruction.flops,
      .full_clock_mhz = double(probed.programs.device().getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>())};
  kernel.seconds_for(instruction.rounds);
  for (int run = 0; run < kRuns; run++) {
    kernel.seconds_for(instruction.rounds);
    probed.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, sms.data());
    readings.values.push_back(double(issued) * instruction.flops / usual_cycles(sms));
  }
  readings.checksum = kernel.checksum();
  return readings;
}

}  // namespace sgemm
