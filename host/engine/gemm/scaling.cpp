#include "base/arithmetic.h"
#include "engine/gemm/gemm_call.h"
#include "engine/gemm/panels.h"

namespace sgemm {

void enqueue_scaling(const Call& call, const Product& product) {
  // Some GPUs allow no more work-groups than this in their second and third dimensions.
  constexpr int64_t kLargestBatch = 65535;
  constexpr int64_t kItems = 64;
  // AMD's driver counts the work-items of a dimension in 32 bits.
  const auto fits = [](const Product& panel) {
    return panel.shape.batch <= kLargestBatch && panel.shape.m * panel.shape.n <= kMaxSize;
  };
  for_each_panel(product, fits, [&](const Product& panel) {
    const Shape& shape = panel.shape;
    cl::Kernel& kernel = call.programs.kernel("kernels/fast/scale", "scale", {});
    set_arguments(kernel, panel.c.buffer, panel.c.strides, cl_long{shape.m}, cl_long{shape.n},
                  panel.beta);
    call.chain.launch(kernel, cl::NDRange(round_up(shape.m * shape.n, kItems), shape.batch),
                      cl::NDRange(kItems, 1));
  });
}

}  // namespace sgemm
