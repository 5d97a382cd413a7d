#include "model/default_parameters.h"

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

}  // namespace

Variables cpu_parameters(const DeviceInfo& device) {
  // AVX-512 has 32 vector registers; the narrower units are assumed to have 16.
  if (device.vector_width >= 16) {
    return {{"WIDTH", 16},     {"ROWS", 6},      {"VECTORS", 4},
            {"BLOCK_M", 1026}, {"BLOCK_N", 512}, {"BLOCK_K", 512}};
  }
  return {{"WIDTH", device.vector_width >= 8 ? 8 : 4},
          {"ROWS", 6},
          {"VECTORS", 2},
          {"BLOCK_M", 1026},
          {"BLOCK_N", 256},
          {"BLOCK_K", 512}};
}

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

}  // namespace sgemm
