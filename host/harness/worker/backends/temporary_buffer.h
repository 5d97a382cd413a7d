#pragma once

#include "engine/device/opencl.h"
#include "harness/launch/bound_launch.h"

namespace sgemm {

// A buffer that the steps of a product share, between red zones.
class TemporaryBuffer {
 public:
  TemporaryBuffer(cl::CommandQueue queue, BoundBuffer wanted, int64_t red_zone_bytes);

  const cl::Buffer& buffer() const { return buffer_; }
  void fill(float value) const;
  // Throws an `unsafe` KernelFault if a red zone has changed.
  void audit() const;

 private:
  cl::CommandQueue queue_;
  BoundBuffer wanted_;
  int64_t red_zone_floats_;
  cl::Buffer whole_;
  cl::Buffer buffer_;
};

}  // namespace sgemm
