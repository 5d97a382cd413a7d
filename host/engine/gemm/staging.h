#pragma once

#include <array>

#include "engine/device/opencl.h"

namespace sgemm {

// `count` runs of `length` floats, in the host's memory and in a buffer.
struct Lines {
  float* at;
  int64_t count, length;
  int64_t host_leading, device_leading;

  int64_t device_floats() const { return (count - 1) * device_leading + length; }
};

// Moves matrices between the host's memory and buffers, and touches nothing between their lines.
// Threads fill one half of a pinned block while the device takes the other, which is several times
// as fast as the driver's own copy from pageable memory.
class Staging {
 public:
  // The queue keeps its order.
  explicit Staging(cl::CommandQueue queue);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  // Returns when the host's memory has been read.
  void write(const Lines& lines, const cl::Buffer& to);
  // Returns when the host's memory has been written.
  void read(const cl::Buffer& from, const Lines& lines);

 private:
  // Waits for the half's last transfer.
  float* wait_for(int64_t half);

  cl::CommandQueue queue_;
  cl::Buffer pinned_;
  float* block_;
  std::array<cl::Event, 2> transfers_;
  int64_t writes_ = 0;
};

}  // namespace sgemm
