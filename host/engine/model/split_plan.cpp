#include "engine/model/split_plan.h"

#include <algorithm>
#include <array>

#include "base/arithmetic.h"
#include "base/error.h"

namespace sgemm {
namespace {

struct TensorTiling {
  int64_t wgmma, packed, warpgroups, columns, stages;
  int64_t registers;
  Speed speed;
  double unaligned;  // how much longer a k-block takes if what is not packed comes float by float
};

// Fitted to an H200, as docs/model.md describes.
constexpr auto kTensorTilings = std::to_array<TensorTiling>({
    {1, 2, 3, 128, 5, 128, {4.080, 0.33, 3.73}, 1.00},
    {1, 2, 2, 128, 6, 168, {4.131, 0.30, 2.53}, 1.00},
    {1, 2, 2, 64, 8, 168, {2.777, 0.29, 1.46}, 1.00},
    {1, 2, 1, 64, 6, 128, {3.280, 0.38, 0.88}, 1.00},
    {1, 1, 2, 128, 4, 168, {2.609, 0.33, 2.68}, 1.14},
    {1, 1, 2, 64, 6, 168, {1.913, 0.38, 1.87}, 1.21},
    {1, 0, 2, 128, 2, 255, {1.968, 0.36, 2.34}, 1.22},
    {1, 0, 2, 64, 4, 255, {1.479, 0.83, 1.31}, 1.30},
    {1, 0, 2, 16, 4, 128, {0.559, 0.83, 0.68}, 1.28},
    {1, 0, 1, 64, 2, 168, {1.368, 0.87, 0.66}, 1.47},
    {1, 0, 1, 32, 2, 128, {0.883, 0.82, 0.33}, 2.13},
    {1, 0, 1, 16, 2, 96, {0.525, 0.92, 0.26}, 1.20},
    {0, 2, 2, 128, 6, 255, {1.842, 0.37, 4.35}, 1.00},
    {0, 2, 2, 128, 4, 255, {1.354, 0.41, 3.02}, 1.00},
    {0, 2, 1, 128, 2, 255, {1.302, 1.45, 1.39}, 1.00},
    {0, 2, 1, 64, 2, 255, {1.067, 0.89, 1.01}, 1.00},
    {0, 0, 1, 64, 2, 168, {1.066, 1.28, 1.14}, 1.15},
    {0, 0, 1, 32, 2, 128, {0.842, 1.04, 0.69}, 1.15},
    {0, 0, 1, 16, 2, 96, {0.552, 0.93, 0.37}, 1.15},
});

int64_t local_bytes_with(const Variables& values, int64_t stages) {
  const int64_t warpgroups = values.at("WARPGROUPS");
  const int64_t columns = values.at("COLUMNS");
  const int64_t packed = values.at("PACKED");
  const int64_t lines = columns + (packed == 2 ? 64 * warpgroups : 0);
  const int64_t layers = packed == 0 ? 4 : has_producer(values) ? stages : stages / 2 * 2;
  // Lines that are not packed come through the buffers of kernels/split/staging.cl.
  constexpr int64_t kStagingLineBytes = 288;
  const int64_t staging_lines = packed == 0   ? stages / 2 * (64 * warpgroups + columns)
                                : packed == 1 ? (stages / 2 - 1) * 64 * warpgroups
                                              : 0;
  const int64_t scale_stages = has_producer(values) ? (layers + 1) / 2 + 1 : layers / 2;
  const int64_t bounds = 2 * columns * (has_producer(values) ? warpgroups : 1);
  constexpr int64_t kBarrierBytes = 256;
  return (lines * (layers * kLayerDepth + scale_stages) + bounds) * kFloatBytes +
         staging_lines * kStagingLineBytes + kBarrierBytes;
}

// The tile's rows go to the operand with more lines, if only they can be left unpacked. Otherwise
// they go where rows of C that are not aligned cost least to store.
bool takes_rows_from_b(const TensorTiling& tiling, const Shape& shape,
                       const OperandLayout& layout) {
  return tiling.packed < 2 ? shape.n > shape.m : !layout.c_aligned;
}

Speed speed_of(const TensorTiling& tiling, bool transposed, const OperandLayout& layout) {
  const bool rows_aligned = transposed ? layout.b_aligned : layout.a_aligned;
  const bool columns_aligned = transposed ? layout.a_aligned : layout.b_aligned;
  Speed speed = tiling.speed;
  if (!rows_aligned || (tiling.packed == 0 && !columns_aligned))
    speed.peak_share /= tiling.unaligned;
  if (!layout.c_aligned) speed.unaligned_c = transposed ? 1.8 : 2.8;
  return speed;
}

// Packing reads its lines and writes them. The repair is one more kernel, or else a slower one than
// that which would only add up the partial sums.
void add_packing_and_repair(const Machine& machine, const Variables& values,
                            const Schedule& schedule, Cost& cost) {
  const auto bytes = double(packed_lines(schedule.shape(), values)) *
                     double(round_up(schedule.k, kKBlockDepth) * kFloatBytes);
  if (bytes > 0) add_copy(machine, bytes, cost);
  cost.predicted_us += kLaterLaunch * machine.launch_us;
}

Family tensor_family(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                     bool has_wgmma, const Variables& overrides, const OperandLayout& layout) {
  const auto asked = overrides.find("WGMMA");
  const bool wgmma = asked == overrides.end() ? has_wgmma : asked->second != 0;
  if (wgmma && !has_wgmma)
    throw InputError("WGMMA=1 needs an sm_90 device that passes the self-test; use WGMMA=0");
  Family family{.stem = "kernels/split/split",
                .strategies = {TileStrategy::split_k, TileStrategy::stream_k}};
  for (const TensorTiling& tiling : kTensorTilings) {
    if (tiling.wgmma != int64_t{wgmma}) continue;
    const bool transposed = takes_rows_from_b(tiling, shape, layout);
    family.variants.push_back({{{"WGMMA", tiling.wgmma},
                                {"PACKED", tiling.packed},
                                {"TRANSPOSED", int64_t{transposed}},
                                {"WARPGROUPS", tiling.warpgroups},
                                {"COLUMNS", tiling.columns},
                                {"STAGES", tiling.stages}},
                               tiling.registers,
                               speed_of(tiling, transposed, layout)});
  }
  const double tensor_flops = wgmma ? machine.wgmma_flops : machine.mma_flops;
  family.describe = [&device, tensor_flops](const Variables& values) {
    const int64_t warpgroups = values.at("WARPGROUPS");
    Tile tile{64 * warpgroups, values.at("COLUMNS"), kKBlockDepth, kBlockLines};
    if (is_transposed(values)) std::swap(tile.m, tile.n);
    const auto three_products = double(3 * 2 * tile.m * tile.n * tile.k);
    return Group{tile, 128 * (warpgroups + int64_t{has_producer(values)}),
                 local_bytes_with(values, stages_that_fit(device, values)),
                 tensor_flops > 0 ? 1e6 * three_products / tensor_flops : 0};
  };
  family.add_other_kernels = [&machine](const Variables& values, const Schedule& schedule,
                                        Cost& cost) {
    add_packing_and_repair(machine, values, schedule, cost);
  };
  return family;
}

}  // namespace

int64_t packed_lines(const Shape& shape, const Variables& parameters) {
  const int64_t packed = parameters.at("PACKED");
  const int64_t rows = round_up(is_transposed(parameters) ? shape.n : shape.m, kBlockLines);
  const int64_t columns = round_up(is_transposed(parameters) ? shape.m : shape.n, kBlockLines);
  return shape.batch * ((packed == 2 ? rows : 0) + (packed > 0 ? columns : 0));
}

int64_t stages_that_fit(const DeviceInfo& device, const Variables& parameters) {
  int64_t stages = parameters.at("STAGES");
  while (stages > 2 && local_bytes_with(parameters, stages) > device.static_local_bytes()) stages--;
  return stages;
}

KernelPlan plan_split(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                      bool has_wgmma, const Variables& overrides,
                      std::optional<OperandLayout> layout) {
  return choose_plan(tensor_family(device, machine, shape, has_wgmma, overrides,
                                   layout.value_or(dense_layout(shape))),
                     device, machine, shape, overrides);
}

std::vector<KernelPlan> split_plans(const DeviceInfo& device, const Machine& machine,
                                    const Shape& shape, bool has_wgmma, const Variables& overrides,
                                    std::optional<OperandLayout> layout) {
  return all_plans(tensor_family(device, machine, shape, has_wgmma, overrides,
                                 layout.value_or(dense_layout(shape))),
                   device, machine, shape, overrides);
}

bool split_is_faster(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                     bool wgmma, const OperandLayout& layout) {
  if ((wgmma ? machine.wgmma_flops : machine.mma_flops) == 0) return false;
  // A product past what a schedule can number goes in panels, and one of those speaks for all.
  Shape part = shape;
  while (has_too_many_tiles(part, {4, 4})) {
    int64_t& size = part.batch > 1 ? part.batch : part.m > part.n ? part.m : part.n;
    size /= 2;
  }
  return plan_split(device, machine, part, wgmma, {}, layout).cost.predicted_us <
         plan_fast(device, machine, part, {}, layout).cost.predicted_us;
}

int64_t most_microtiles(const Machine& machine, const KernelPlan& repair) {
  // At each depth a microtile reads 12 floats, which cost about twice that in whole sectors.
  constexpr double kBytesEachDepth = 96;
  constexpr double kLatencyUs = 1.5;
  constexpr double kShareOfTime = 0.7;
  const double microtile_us = 1e6 * kBytesEachDepth * repair.schedule.k / machine.bandwidth +
                              kLatencyUs / double(machine.cores);
  return int64_t(
      std::min(kShareOfTime * repair.cost.predicted_us / microtile_us, double(kMaxSize)));
}

}  // namespace sgemm
