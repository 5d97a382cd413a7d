#include "gemm/gpu_path.h"

#include "core/arithmetic.h"

namespace sgemm {
namespace {

// Whether a line of `length` neighbours can be moved as float4s.
bool is_aligned(const Operand& operand, int64_t batch, int64_t length) {
  const auto host_address = reinterpret_cast<uintptr_t>(operand.buffer.getInfo<CL_MEM_HOST_PTR>());
  return host_address % 16 == 0 && operand.offset % 4 == 0 && operand.stride % 4 == 0 &&
         (batch == 1 || operand.batch_stride % 4 == 0) && (operand.along_k || length % 4 == 0);
}

}  // namespace

cl::Event enqueue_on_gpu(Programs& programs, const cl::CommandQueue& queue, const Product& product,
                         Variables parameters, const Events& after) {
  const auto& [shape, alpha, beta, a, b, c] = product;
  parameters["A_ALONG_K"] = int64_t{a.along_k};
  parameters["B_ALONG_K"] = int64_t{b.along_k};
  parameters["A_ALIGNED"] = int64_t{is_aligned(a, shape.batch, shape.m)};
  parameters["B_ALIGNED"] = int64_t{is_aligned(b, shape.batch, shape.n)};
  // The kernel checks the last quad of each row of C itself.
  const cl_int c_aligned = is_aligned(c, shape.batch, 0) ? 1 : 0;

  cl::Kernel& kernel = programs.kernel("gpu", "multiply", parameters);
  set_arguments(kernel, a.buffer, a.offset, a.stride, a.batch_stride, b.buffer, b.offset, b.stride,
                b.batch_stride, c.buffer, c.offset, c.stride, c.batch_stride, c_aligned,
                cl_int(shape.m), cl_int(shape.n), cl_int(shape.k), alpha, beta);
  const int64_t tile_m = parameters.at("TILE_M");
  const int64_t tile_n = parameters.at("TILE_N");
  const size_t items = tile_m / parameters.at("ITEM_M") * (tile_n / parameters.at("ITEM_N"));
  const size_t tiles = ceil_div(shape.m, tile_m) * ceil_div(shape.n, tile_n);
  cl::Event done;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(tiles * items, shape.batch),
                             cl::NDRange(items, 1), &after, &done);
  return done;
}

}  // namespace sgemm
