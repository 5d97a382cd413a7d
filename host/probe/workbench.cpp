#include "probe/workbench.h"

#include "core/clock.h"
#include "core/format.h"
#include "core/status.h"
#include "device/discovery.h"

namespace sgemm {

Workbench::Workbench(const cl::Device& opened)
    : device(inspect_device(opened)),
      programs(cl::Context(opened), opened),
      queue(programs.context(), opened, CL_QUEUE_PROFILING_ENABLE) {}

CountingKernel::CountingKernel(Workbench& bench, cl::Kernel kernel, int64_t groups, int64_t items,
                               uint32_t count_each_round)
    : bench_(bench),
      kernel_(std::move(kernel)),
      groups_(groups),
      items_(items),
      count_each_round_(count_each_round),
      totals_(bench.programs.context(), CL_MEM_READ_WRITE, groups * items * sizeof(cl_uint)) {}

double CountingKernel::seconds_for(int32_t rounds) {
  std::vector<cl_uint> totals(groups_ * items_);
  const size_t bytes = totals.size() * sizeof(cl_uint);
  bench_.queue.enqueueWriteBuffer(totals_, CL_TRUE, 0, bytes, totals.data());
  set_arguments(kernel_, totals_, rounds);
  cl::Event done;
  const HostClock clock;
  bench_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, totals.size(), items_, nullptr, &done);
  done.wait();
  const double host_seconds = clock.seconds();
  bench_.queue.enqueueReadBuffer(totals_, CL_TRUE, 0, bytes, totals.data());
  checksum_ = 0;
  for (const cl_uint total : totals) {
    if (total != count_each_round_ * rounds) {
      throw KernelFault(Status::wrong, formatted("its kernel counted {}, not {}", total,
                                                 count_each_round_ * rounds));
    }
    checksum_ += total;
  }
  const double seconds = 1e-3 * duration_ms(done);
  // Some drivers' events tell nonsense.
  return seconds > 0 && seconds <= host_seconds && host_seconds < 2 * seconds + 1e-3 ? seconds
                                                                                     : host_seconds;
}

}  // namespace sgemm
