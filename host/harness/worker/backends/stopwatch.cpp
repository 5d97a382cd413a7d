#include "harness/worker/backends/stopwatch.h"

#include <algorithm>

#include "base/clock.h"
#include "base/embedded.h"
#include "harness/worker/backends/backend.h"

namespace sgemm {

double compile_ms_between(const cl::Event& earlier, const cl::Event& kernel, double most_ms) {
  constexpr double kCompileMs = 20;
  const double ms = ms_between(end_of(earlier), start_of(kernel));
  return ms < kCompileMs || ms > most_ms ? 0 : ms;
}

Stopwatch::Stopwatch(cl::CommandQueue queue, const DeviceInfo& device)
    : queue_(std::move(queue)),
      context_(queue_.getInfo<CL_QUEUE_CONTEXT>()),
      eviction_bytes_(std::min(eviction_bytes(device.cache_bytes),
                               device.max_buffer_bytes / kMebibyte * kMebibyte)),
      sink_(context_, CL_MEM_WRITE_ONLY, sizeof(cl_uint)) {
  const cl::Program program =
      build_program(context_, queue_.getInfo<CL_QUEUE_DEVICE>(),
                    std::string(embedded_file("kernels/timing/stopwatch.cl")));
  hold_ = cl::Kernel(program, "hold");
  evict_ = cl::Kernel(program, "evict");
  time([] { return cl::Event(); }, false);  // compiles and calibrates `hold`
}

void Stopwatch::evict_caches() {
  if (scratch_() == nullptr) scratch_ = cl::Buffer(context_, CL_MEM_READ_WRITE, eviction_bytes_);
  evict_.setArg(0, scratch_);
  queue_.enqueueNDRangeKernel(evict_, cl::NullRange,
                              cl::NDRange(eviction_bytes_ / sizeof(cl_uint4)));
}

Sample Stopwatch::time(const std::function<cl::Event()>& enqueue, bool flush_caches) {
  if (flush_caches) evict_caches();
  queue_.finish();

  // On an idle device the markers would take in the host's delay, 12 to 26 us on an H100. So the
  // device is held busy until the whole call is queued, which leaves 3 us.
  const double hold_ms = std::min(0.2 + 2 * enqueue_ms_, 5.0);
  const auto steps = static_cast<cl_uint>(hold_ms * steps_per_ms_);
  set_arguments(hold_, sink_, steps);
  cl::Event held;
  cl::Event before;
  cl::Event after;
  const HostClock clock;
  queue_.enqueueNDRangeKernel(hold_, cl::NullRange, cl::NDRange(1), cl::NDRange(1), nullptr, &held);
  queue_.enqueueMarkerWithWaitList(nullptr, &before);
  const cl::Event first = enqueue();
  queue_.enqueueMarkerWithWaitList(nullptr, &after);
  enqueue_ms_ = clock.milliseconds();
  queue_.finish();
  const double host_ms = clock.milliseconds();
  after.wait();  // throws if a command failed

  const double held_ms = std::clamp(duration_ms(held), 0.0, host_ms);
  if (held_ms > 0) steps_per_ms_ = std::clamp(steps / held_ms, 1e3, 1e6);
  const double compile_ms = first() == nullptr ? 0 : compile_ms_between(before, first, host_ms);
  return {ms_between(end_of(before), end_of(after)) - compile_ms, host_ms - held_ms - compile_ms};
}

}  // namespace sgemm
