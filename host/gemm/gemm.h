#pragma once

#include <optional>

#include "core/device_info.h"
#include "gemm/product.h"
#include "gemm/programs.h"

namespace sgemm {

struct GemmOptions {
  // Which of the two kernels to run. By default, the one for the device's own kind.
  std::optional<DeviceKind> kernel;
  // Tuning parameters to use in place of the chosen ones. Unknown names are ignored.
  Variables parameters;
};

// The `fast` SGEMM on one device. It keeps its compiled programs, so keep it between
// calls, and use it from one thread at a time.
class Gemm {
 public:
  Gemm(const cl::Context& context, const cl::Device& device, GemmOptions options = {});

  // Queues the problem behind the events `after`, and returns an event for all of its work.
  // With beta = 0, C is not read; with alpha = 0, neither are A and B.
  cl::Event enqueue(const cl::CommandQueue& queue, const Problem& problem, const cl::Buffer& a,
                    const cl::Buffer& b, const cl::Buffer& c, const Events& after = {});

  // The tuning parameters for a row-major problem of this shape.
  Variables parameters(const Shape& shape) const;

 private:
  bool uses_cpu_kernel() const { return options_.kernel.value_or(device_.kind) == DeviceKind::cpu; }
  cl::Event scale(const cl::CommandQueue& queue, const Product& product, const Events& after);

  GemmOptions options_;
  DeviceInfo device_;
  Programs programs_;
};

}  // namespace sgemm
