#pragma once

#include "core/device_info.h"
#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

// The tuning parameters of kernels/fast/cpu.cl that suit the device's vector width.
Variables cpu_parameters(const DeviceInfo& device);

// Runs kernels/fast/cpu.cl, and keeps its workspace from call to call.
class CpuPath {
 public:
  // The workspace stays near `workspace_bytes`, but holds at least one layer of A and of B.
  CpuPath(int64_t threads, int64_t workspace_bytes)
      : threads_(threads), workspace_floats_(workspace_bytes / int64_t{sizeof(float)}) {}

  cl::Event enqueue(Programs& programs, const cl::CommandQueue& queue, const Product& product,
                    const Variables& parameters, Events after);

 private:
  cl::Event pack_and_multiply(Programs& programs, const cl::CommandQueue& queue,
                              const Product& product, const Variables& parameters,
                              const Events& after);

  int64_t threads_;
  int64_t workspace_floats_;
  cl::Buffer packed_a_;
  cl::Buffer packed_b_;
  cl::Event workspace_free_;
};

}  // namespace sgemm
