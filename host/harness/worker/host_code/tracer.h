#pragma once

#include <map>
#include <span>
#include <vector>

#include "engine/device/opencl.h"
#include "harness/worker/launch_trace.h"

namespace sgemm {

// Records a LaunchTrace by putting tags in the place of data: each word of A and B, and of each
// buffer after each launch, gets a float of its own. Wherever host code copies one, by whatever
// means, it shows.
class Tracer {
 public:
  // Fills A and B with tags.
  Tracer(std::span<float> a, std::span<float> b);

  void add_queue(cl_command_queue queue) { queues_.emplace_back(queue, true); }
  void add_buffer(cl_mem buffer);
  void add_part(cl_mem part, cl_mem buffer, const cl_buffer_region& region);
  void set_options(cl_program program, const std::string& options) {
    programs_[program] = {cl::Program(program, true), options};
  }
  void set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value);

  // Records a launch in place of running it. `launch` comes with only its sizes.
  void record(const cl::CommandQueue& queue, const cl::Kernel& kernel, TracedLaunch launch);

  // Throws a `refused` KernelFault if there was too much to trace.
  LaunchTrace finish(std::span<const float> c);

 private:
  struct Tags {
    int64_t count = 0;
    int64_t source = 0;
  };

  int64_t tag(std::span<float> words, uint32_t& next, uint32_t end);
  StridedCopy origin_of(float word, int64_t target) const;
  std::vector<StridedCopy> copies_of(std::span<const float> words, int64_t unchanged_source);
  BufferUse use(const cl::CommandQueue& queue, int64_t buffer);

  LaunchTrace trace_;
  std::map<uint32_t, Tags> tags_;  // by the first tag of each source
  uint32_t next_tag_;
  int64_t copies_ = 0;
  bool overflowed_ = false;
  std::vector<cl::CommandQueue> queues_;
  std::vector<cl::Buffer> buffers_;    // sub-buffers too, so that no handle is used again
  std::vector<int64_t> last_sources_;  // of each of those
  std::map<cl_mem, TracedArgument> handles_;
  // With their options. Host code may release a program while it still uses its kernels.
  std::map<cl_program, std::pair<cl::Program, std::string>> programs_;
  std::map<cl_kernel, std::map<cl_uint, TracedArgument>> arguments_;
};

}  // namespace sgemm
