#pragma once

#include "harness/worker/backends/stopwatch.h"

namespace sgemm {

// A device on which a worker runs and times kernels, with what a short test shows of its driver.
struct OpenDevice {
  // Throws MachineError.
  explicit OpenDevice(const cl::Device& opened);

  cl::Device device;
  DeviceInfo info;
  // Intel's driver retains no context that the program has released, even while a queue has it.
  cl::Context context;
  cl::CommandQueue queue;  // in order, with profiling
  cl::Program helpers;     // kernels/timing/stopwatch.cl
  Stopwatch stopwatch;

  // Mesa's llvmpipe ends every loop of a work-item once they have made 65,535 rounds in all.
  bool cuts_loops;
  // Kernels get CL_MEM_USE_HOST_PTR memory itself, however it is aligned, as guard pages need.
  bool works_in_place;
  // rusticl 22.3 reports twice the local memory that a kernel has.
  int64_t local_overcount;
};

}  // namespace sgemm
