#pragma once

#include <map>
#include <span>
#include <vector>

#include "harness/worker/backends/guarded_buffer.h"
#include "harness/worker/launch_trace.h"

namespace sgemm {

// The buffers of a LaunchTrace, and their transfers to and from the host. The trace is not trusted.
class TraceData {
 public:
  // The trace must outlive this. Throws a `refused` KernelFault if it reaches outside its memory.
  TraceData(const LaunchTrace& trace, cl::CommandQueue queue, std::span<const float> a,
            std::span<const float> b, std::span<float> c);

  const cl::Buffer& buffer(int64_t index) const { return buffers_.at(index); }
  cl::Buffer part(int64_t index, const cl_buffer_region& region) const;
  // Whether the host needs anything of what the launch leaves.
  bool is_read_after(const TracedLaunch& launch) const;

  void move_before(const TracedLaunch& launch);
  void move_after(const TracedLaunch& launch);
  void assemble_result();

 private:
  // The words of a source that are needed, from `first` up to `end`.
  struct Needed {
    int64_t size = 0;  // of the whole source
    int64_t first = INT64_MAX;
    int64_t end = 0;
    int64_t copies = 0;
    const float* words = nullptr;  // at `first`
    std::vector<float> copy;
  };

  void admit(const std::vector<StridedCopy>& copies, int64_t room);
  void gather(std::span<const StridedCopy> copies, float* target) const;
  void write_span(const cl::Buffer& buffer, std::span<const StridedCopy> copies);

  const LaunchTrace& trace_;
  cl::CommandQueue queue_;
  std::span<float> c_;
  std::map<int64_t, GuardedBuffer> storage_;  // with room for an overrun, which the checks find
  std::vector<cl::Buffer> buffers_;
  std::map<int64_t, Needed> sources_;
  int64_t source_of_c_ = kConstantSource;  // if C is just a copy of one, it is read straight there
  std::vector<float> staging_;
};

}  // namespace sgemm
