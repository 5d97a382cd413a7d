#include "probe/probe_device.h"

#include "base/clock.h"
#include "base/format.h"
#include "base/status.h"
#include "engine/device/discovery.h"

namespace sgemm {

ProbeDevice::ProbeDevice(const cl::Device& opened)
    : device(inspect_device(opened)),
      programs(cl::Context(opened), opened),
      queue(programs.context(), opened, CL_QUEUE_PROFILING_ENABLE) {}

CountingKernel::CountingKernel(ProbeDevice& probed, cl::Kernel kernel, int64_t groups,
                               int64_t items, uint32_t count_each_round)
    : probed_(probed),
      kernel_(std::move(kernel)),
      groups_(groups),
      items_(items),
      count_each_round_(count_each_round),
      totals_(probed.programs.context(), CL_MEM_READ_WRITE, groups * items * sizeof(cl_uint)) {}

double CountingKernel::seconds_for(int32_t rounds) {
  std::vector<cl_uint> totals(groups_ * items_);
  const size_t bytes = totals.size() * sizeof(cl_uint);
  probed_.queue.enqueueWriteBuffer(totals_, CL_FALSE, 0, bytes, totals.data());
  probed_.queue.finish();  // before the clock starts
  set_arguments(kernel_, totals_, rounds);
  cl::Event done;
  const HostClock clock;
  probed_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, totals.size(), items_, nullptr, &done);
  done.wait();
  const double host_seconds = clock.seconds();
  probed_.queue.enqueueReadBuffer(totals_, CL_TRUE, 0, bytes, totals.data());
  checksum_ = 0;
  for (const cl_uint total : totals) {
    if (total != count_each_round_ * rounds) {
      throw KernelFault(Cause::wrong_result, formatted("the probe's kernel counted {}, not {}",
                                                       total, count_each_round_ * rounds));
    }
    checksum_ += total;
  }
  const double seconds = 1e-3 * duration_ms(done);
  // Some drivers' events tell nonsense.
  return seconds > 0 && seconds <= host_seconds && host_seconds < 2 * seconds + 1e-3 ? seconds
                                                                                     : host_seconds;
}

Readings answer_probe(const Request& request, const cl::Device& device) {
  static ProbeDevice probed(device);  // a worker probes one device
  if (const auto* trip = std::get_if<RoundTrip>(&request))
    return {time_round_trip(probed, trip->mode, trip->bytes)};
  const auto& probe = std::get<TakeReadings>(request);
  return probe.instrument >= Instrument::fma_issue
             ? measure_issue_rate(probed, probe.instrument, probe.items)
             : measure_throughput(probed, probe.instrument);
}

}  // namespace sgemm
