#pragma once

#include "harness/worker/backends/open_device.h"

namespace sgemm {

// Tells whether a driver that cuts loops short has done so to a file's kernels. Once it has ended
// one loop of a work-item it ends all that follow, so each kernel is run inside another that then
// counts to two.
class LoopWatch {
 public:
  LoopWatch(const OpenDevice& open, std::string source, const std::string& options,
            const std::vector<cl::Kernel>& kernels);

  // It takes the arguments of `entry`.
  cl::Kernel kernel_for(const std::string& entry) const;

  // Waits for the queue. Throws a `driver` KernelFault if a loop was cut short.
  void require_whole_loops() const;

 private:
  const OpenDevice& open_;
  cl::Program program_;
  cl::Buffer was_cut_;
};

}  // namespace sgemm
