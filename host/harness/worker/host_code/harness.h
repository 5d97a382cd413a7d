#pragma once

#include "base/descriptor.h"
#include "engine/device/opencl.h"
#include "harness/worker/host_requests.h"
#include "harness/worker/linux/guarded_matrix.h"

namespace sgemm {

// Compiles it in the working folder. Throws a `build_error` KernelFault, or MachineError if there
// is no compiler.
void compile_host_code(const CompileHost& request);

// Stands in for a course's main(): it loads the compiled host code into this worker, and calls it.
class HostHarness {
 public:
  // Throws a `build_error` KernelFault if the code lacks a function.
  HostHarness(const OpenHost& request, const cl::Device& device,
              const std::vector<Descriptor>& matrices);

  // Throws a `build_error` KernelFault, with the driver's log, if the kernel did not build; or
  // from an audit, an `overrun` one.
  HostReport call(HostStep step);

 private:
  std::span<float> matrix(Matrix which) const;

  Shape shape_;
  HostMatrices matrices_;
  void (*entry_)(int, float*, float*, float*, int, int, int) = nullptr;
};

}  // namespace sgemm
