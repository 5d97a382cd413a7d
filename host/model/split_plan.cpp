#include "model/split_plan.h"

#include <array>

#include "core/arithmetic.h"
#include "core/error.h"

namespace sgemm {
namespace {

struct TensorTiling {
  int64_t wgmma, warpgroups, columns, stages;
  int64_t registers;
  Speed speed;
};

// Fitted to an H100, as docs/model.md describes. The last needs no more than 48 KiB.
constexpr std::array<TensorTiling, 6> kTensorTilings = {{
    {1, 3, 128, 5, 128, {4.110, 0.30, 2.59, 1.15}},
    {1, 2, 128, 6, 168, {4.214, 0.29, 2.11, 1.08}},
    {1, 2, 64, 8, 168, {4.882, 0.25, 1.57, 1.20}},
    {1, 1, 64, 6, 104, {5.525, 0.47, 0.91, 1.17}},
    {0, 2, 128, 3, 168, {1.540, 0.30, 3.35, 1.01}},
    {0, 1, 64, 2, 128, {0.987, 0.66, 1.39, 1.04}},
}};

// Packing reads the inputs twice and writes them once; `fast` then starts and finds nothing to do.
void add_packing(Cost& cost, const Machine& machine, const Shape& shape) {
  const auto bytes =
      double(packed_lines(shape)) * double(round_up(shape.k, kPackedDepth) * kFloatBytes);
  cost.read_bytes += 2 * bytes;
  cost.loaded_bytes += 2 * bytes;
  cost.written_bytes += bytes;
  cost.predicted_us += 2.5 * machine.launch_us + 3e6 * bytes / machine.bandwidth;
}

}  // namespace

int64_t packed_lines(const Shape& shape) {
  return shape.batch * (round_up(shape.m, kPackedLines) + round_up(shape.n, kPackedLines));
}

KernelPlan plan_split(const DeviceInfo& device, const Shape& shape, bool has_wgmma,
                      const Variables& overrides) {
  const auto asked = overrides.find("WGMMA");
  const bool wgmma = asked == overrides.end() ? has_wgmma : asked->second != 0;
  if (wgmma && !has_wgmma)
    throw InputError("WGMMA=1 needs an sm_90 device that passes the self-test; use WGMMA=0");
  Family family{.stem = "kernels/split/split"};
  for (const TensorTiling& tiling : kTensorTilings) {
    if (tiling.wgmma != int64_t{wgmma}) continue;
    family.variants.push_back({{{"WGMMA", tiling.wgmma},
                                {"WARPGROUPS", tiling.warpgroups},
                                {"COLUMNS", tiling.columns},
                                {"STAGES", tiling.stages}},
                               tiling.registers,
                               shape.n % 4 == 0 ? tiling.speed : tiling.speed.unaligned(1)});
  }
  family.describe = [](const Variables& values) {
    const int64_t warpgroups = values.at("WARPGROUPS");
    const Tile tile{64 * warpgroups, values.at("COLUMNS"), kPackedDepth, kPackedLines};
    // wgmma.cl has a warpgroup more, which copies.
    return Group{tile, 128 * (warpgroups + values.at("WGMMA")),
                 values.at("STAGES") * (tile.m + tile.n) * kLayerDepth * kFloatBytes};
  };
  KernelPlan plan = choose_plan(family, device, shape, overrides);
  add_packing(plan.cost, estimate_machine(device), shape);
  return plan;
}

}  // namespace sgemm
