#include "gemm/gemm.h"

#include <algorithm>

#include "core/arithmetic.h"
#include "device/discovery.h"
#include "gemm/cpu_path.h"
#include "gemm/gpu_path.h"
#include "model/default_parameters.h"

namespace sgemm {

Gemm::Gemm(const cl::Context& context, const cl::Device& device, GemmOptions options)
    : options_(std::move(options)), device_(inspect_device(device)), programs_(context, device) {}

Variables Gemm::parameters(const Shape& shape) const {
  return uses_cpu_kernel()
             ? override_parameters("cpu", cpu_parameters(device_), options_.parameters, device_)
             : override_parameters("gpu", gpu_parameters(device_, shape), options_.parameters,
                                   device_);
}

cl::Event Gemm::enqueue(const cl::CommandQueue& queue, const Problem& problem, const cl::Buffer& a,
                        const cl::Buffer& b, const cl::Buffer& c, const Events& after) {
  const Product product = make_product(problem, a, b, c);
  cl::Event done;
  if (product.empty()) {
    queue.enqueueMarkerWithWaitList(&after, &done);
    return done;
  }
  // Some GPUs allow no more work-groups than this in their second and third dimensions.
  constexpr int64_t kLargestBatch = 65535;
  for (int64_t first = 0; first < product.shape.batch; first += kLargestBatch) {
    const Product part =
        batch_part(product, first, std::min(kLargestBatch, product.shape.batch - first));
    const Events before = first == 0 ? after : Events{done};
    if (part.only_scales_c()) {
      done = scale(queue, part, before);
    } else if (uses_cpu_kernel()) {
      done = enqueue_on_cpu(programs_, queue, device_, part, parameters(part.shape), before);
    } else {
      done = enqueue_on_gpu(programs_, queue, part, parameters(part.shape), before);
    }
  }
  return done;
}

cl::Event Gemm::scale(const cl::CommandQueue& queue, const Product& product, const Events& after) {
  const Operand& c = product.c;
  const Shape& shape = product.shape;
  cl::Kernel& kernel = programs_.kernel("scale", "scale", {});
  set_arguments(kernel, c.buffer, c.offset, c.stride, c.batch_stride, cl_long{shape.m},
                cl_long{shape.n}, product.beta);
  constexpr int64_t kItems = 64;
  cl::Event done;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange,
                             cl::NDRange(round_up(shape.m * shape.n, kItems), shape.batch),
                             cl::NDRange(kItems, 1), &after, &done);
  return done;
}

}  // namespace sgemm
