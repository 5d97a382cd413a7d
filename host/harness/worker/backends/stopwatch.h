#pragma once

#include <functional>

#include "base/device_info.h"
#include "engine/device/opencl.h"
#include "harness/timing/series.h"

namespace sgemm {

// PoCL compiles a kernel when it first meets a launch, after the command before it has ended. This
// is the time that took, or 0.
double compile_ms_between(const cl::Event& earlier, const cl::Event& kernel, double most_ms);

// Times all that a call puts on an in-order queue, from a command before it to one after it. It
// first times a kernel of known length, to see which of the driver's times can be believed.
class Stopwatch {
 public:
  // `helpers` is kernels/timing/stopwatch.cl.
  Stopwatch(cl::CommandQueue queue, const cl::Program& helpers, const DeviceInfo& device);

  // `enqueue` returns the event of its first kernel, or an empty one if it does not have that.
  Sample time(const std::function<cl::Event()>& enqueue, bool flush_caches);

  // Without them, a sample has only the host's time.
  bool has_event_times() const { return bounds_ != Bounds::none; }

  // The median time of a kernel that does nothing.
  double empty_launch_ms();

  // Frees the memory that flushing the caches took.
  void free_scratch() { scratch_ = cl::Buffer(); }

 private:
  // Markers cost least. Intel's GPU driver stamps one before the work ahead of it has ended.
  enum class Bounds { markers, kernels, none };

  void calibrate();
  cl::Event hold(cl_uint steps);
  void evict_caches();

  cl::CommandQueue queue_;
  cl::Context context_;
  int64_t eviction_bytes_;
  cl::Kernel hold_;
  cl::Kernel evict_;
  cl::Buffer sink_;
  cl::Buffer scratch_;
  Bounds bounds_ = Bounds::markers;
  double empty_launch_ms_ = 0;
  double steps_per_ms_ = 1e5;
  double enqueue_ms_ = 0;
};

}  // namespace sgemm
