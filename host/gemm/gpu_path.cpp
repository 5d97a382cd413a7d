#include "gemm/gpu_path.h"

#include <array>
#include <limits>

#include "core/arithmetic.h"
#include "device/nvidia.h"

namespace sgemm {
namespace {

struct Tiling {
  int64_t tile_m;
  int64_t tile_n;
  int64_t tile_k;
  int64_t item_m;
  int64_t item_n;
  int64_t lead;
  double speed;  // relative, when every compute unit is kept busy; measured on an H100

  int64_t items() const { return tile_m / item_m * (tile_n / item_n); }
  int64_t local_bytes() const { return 2 * tile_k * (tile_m + tile_n + 8) * kFloatBytes; }
};

constexpr std::array<Tiling, 5> kTilings = {{{128, 256, 8, 16, 8, 1, 1.00},
                                             {128, 128, 8, 8, 8, 0, 0.96},
                                             {64, 128, 16, 4, 8, 0, 0.89},
                                             {64, 64, 16, 8, 4, 0, 0.85},
                                             {32, 32, 16, 4, 4, 0, 0.66}}};

bool fits(const Tiling& tiling, const DeviceInfo& device) {
  // Only NVIDIA's work-items are known to have the registers for more than 64 sums.
  const int64_t most_sums = is_nvidia(device) ? 128 : 64;
  return tiling.item_m * tiling.item_n <= most_sums && tiling.items() <= device.max_group_items &&
         tiling.local_bytes() <= device.local_bytes;
}

// Whether a line of `length` neighbours can be moved as float4s.
bool is_aligned(const Operand& operand, int64_t batch, int64_t length) {
  const auto host_address = reinterpret_cast<uintptr_t>(operand.buffer.getInfo<CL_MEM_HOST_PTR>());
  return host_address % 16 == 0 && operand.offset % 4 == 0 && operand.stride % 4 == 0 &&
         (batch == 1 || operand.batch_stride % 4 == 0) && (operand.along_k || length % 4 == 0);
}

}  // namespace

Variables gpu_parameters(const DeviceInfo& device, const Shape& shape) {
  // Tiles run in waves, one tile a compute unit: large ones are faster, small ones waste less.
  Tiling best = kTilings.back();
  double best_time = std::numeric_limits<double>::infinity();
  for (const Tiling& tiling : kTilings) {
    const int64_t tiles =
        shape.batch * ceil_div(shape.m, tiling.tile_m) * ceil_div(shape.n, tiling.tile_n);
    const int64_t waves = ceil_div(tiles, device.compute_units);
    const double time = double(waves * tiling.tile_m * tiling.tile_n) / tiling.speed;
    if (fits(tiling, device) && time < best_time) {
      best = tiling;
      best_time = time;
    }
  }
  return {{"TILE_M", best.tile_m},
          {"TILE_N", best.tile_n},
          {"TILE_K", best.tile_k},
          {"ITEM_M", best.item_m},
          {"ITEM_N", best.item_n},
          {"LEAD", best.lead},
          {"BAND", 8}};
}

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
