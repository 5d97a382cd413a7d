#include "engine/model/fast_plan.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/arithmetic.h"
#include "base/error.h"
#include "engine/device/nvidia.h"
#include "engine/model/gpu_facts.h"
#include "engine/model/parameters.h"

namespace sgemm {
namespace {

struct Tiling {
  int64_t tile_m, tile_n, tile_k, item_m, item_n, teams, lead, order;
  int64_t registers;
  Speed speed;
  double unaligned;  // how much longer a k-block takes with scalar loads; 4 where they cause spills
};

// Fitted to an H200, as docs/model.md describes.
constexpr auto kTilings = std::to_array<Tiling>({
    {128, 256, 8, 8, 16, 1, 0, 1, 255, {0.814, 0.30, 5.09}, 4.00},
    {128, 256, 8, 16, 8, 1, 1, 0, 255, {0.799, 0.30, 5.35}, 1.28},
    {256, 128, 8, 8, 16, 1, 0, 1, 255, {0.808, 0.30, 4.87}, 4.00},
    {128, 128, 8, 8, 8, 1, 0, 2, 255, {0.760, 0.27, 2.03}, 1.49},
    {64, 128, 16, 4, 8, 1, 1, 0, 128, {0.705, 0.38, 1.40}, 1.13},
    {64, 128, 16, 8, 8, 2, 1, 0, 255, {0.736, 0.28, 1.65}, 1.43},
    {64, 128, 8, 8, 8, 1, 0, 2, 168, {0.764, 0.33, 1.67}, 4.27},
    {64, 64, 32, 8, 4, 2, 1, 1, 128, {0.697, 0.42, 1.43}, 1.12},
    {128, 32, 32, 8, 4, 2, 0, 0, 128, {0.662, 0.47, 1.52}, 1.13},
    {32, 64, 32, 4, 8, 4, 1, 0, 128, {0.669, 0.30, 1.18}, 1.18},
    {64, 16, 64, 8, 4, 8, 0, 0, 128, {0.471, 0.34, 1.15}, 1.33},
    {32, 32, 32, 4, 4, 1, 0, 0, 128, {0.550, 0.78, 0.58}, 1.09},
    {32, 32, 8, 4, 4, 1, 0, 0, 64, {0.483, 0.21, 0.34}, 1.24},
    {16, 32, 64, 4, 4, 8, 1, 0, 64, {0.397, 0.20, 0.84}, 1.43},
});

// For GPUs with few registers, whose facts name them. None was timed, so each has the speed of a
// tiling above with the same thread tile.
constexpr auto kLeanTilings = std::to_array<Tiling>({
    {128, 128, 16, 4, 8, 1, 0, 0, 128, {0.705, 0.38, 1.40}, 1.13},
    {64, 64, 16, 4, 4, 1, 0, 0, 128, {0.550, 0.78, 0.58}, 1.09},
    {32, 32, 32, 4, 4, 4, 0, 0, 128, {0.397, 0.20, 0.84}, 1.43},
});

struct ThinTiling {
  bool wide_along_k;
  int64_t items, lines;
  Speed speed;
};

constexpr std::array<ThinTiling, 7> kThinTilings = {{
    {false, 512, 16, {0.147, 0.30, 0.57}},
    {false, 256, 64, {0.152, 0.53, 0.64}},
    {false, 256, 256, {0.267, 0.43, 1.13}},
    {true, 256, 4, {0.405, 0.53, 0.75}},
    {true, 256, 16, {0.383, 0.32, 0.74}},
    {true, 256, 64, {0.293, 0.36, 0.81}},
    {true, 256, 256, {0.263, 0.21, 1.12}},
}};

Speed speed_of(const Tiling& tiling, const OperandLayout& layout) {
  Speed speed = tiling.speed;
  if (!layout.a_aligned || !layout.b_aligned) speed.peak_share /= tiling.unaligned;
  if (!layout.c_aligned) speed.unaligned_c = 1.44;
  return speed;
}

Variant variant_of(const Tiling& tiling, const OperandLayout& layout) {
  return {{{"TILE_M", tiling.tile_m},
           {"TILE_N", tiling.tile_n},
           {"TILE_K", tiling.tile_k},
           {"ITEM_M", tiling.item_m},
           {"ITEM_N", tiling.item_n},
           {"TEAMS", tiling.teams},
           {"LEAD", tiling.lead},
           {"ORDER", tiling.order}},
          tiling.registers,
          speed_of(tiling, layout)};
}

// With the registers that the vendor's compiler gives it. Empty unless it is known not to spill.
std::optional<Variant> fitting_variant(const GpuFacts& facts, const Tiling& tiling,
                                       const OperandLayout& layout) {
  const std::array name = {tiling.tile_m, tiling.tile_n, tiling.tile_k, tiling.teams};
  const auto found = std::ranges::find(facts.tilings, name, &FittingTiling::name);
  if (found == facts.tilings.end()) return {};
  if (found->only_aligned && !(layout.a_aligned && layout.b_aligned)) return {};
  Variant variant = variant_of(tiling, layout);
  variant.registers = found->registers;
  return variant;
}

Family tiled_family(const DeviceInfo& device, const OperandLayout& layout) {
  Family family{.stem = "kernels/fast/gpu"};
  const GpuFacts facts = gpu_facts(device);
  // Only NVIDIA's work-items are known to have the registers for more than 64 sums.
  const int64_t most_sums = is_nvidia(device) ? 128 : 64;
  for (const Tiling& tiling : kTilings) {
    if (tiling.item_m * tiling.item_n > most_sums) continue;
    const auto fitting = fitting_variant(facts, tiling, layout);
    family.variants.push_back(fitting ? *fitting : variant_of(tiling, layout));
    family.variants.back().spills = !fitting && !facts.tilings.empty();
  }
  for (const Tiling& tiling : kLeanTilings) {
    if (const auto fitting = fitting_variant(facts, tiling, layout))
      family.variants.push_back(*fitting);
  }
  family.describe = [](const Variables& values) {
    const Tile tile{values.at("TILE_M"), values.at("TILE_N"), values.at("TILE_K"), 4};
    const int64_t team_items = tile.m * tile.n / (values.at("ITEM_M") * values.at("ITEM_N"));
    return Group{tile, team_items * values.at("TEAMS"),
                 2 * tile.k * (tile.m + tile.n) * kFloatBytes};
  };
  return family;
}

Family thin_family(const DeviceInfo& device, const Shape& shape, bool wide_along_k) {
  Family family{.stem = "kernels/fast/thin", .strategies = {TileStrategy::split_k}};
  const auto most_items = int64_t(std::bit_floor(uint64_t(device.max_group_items)));
  for (const ThinTiling& tiling : kThinTilings) {
    if (tiling.wide_along_k != wide_along_k) continue;
    family.variants.push_back(
        {{{"ITEMS", std::min(tiling.items, most_items)}, {"LINES", tiling.lines}, {"UNROLL", 2}},
         64,
         tiling.speed});
  }
  family.describe = [shape](const Variables& values) {
    const int64_t items = values.at("ITEMS");
    const int64_t lines = values.at("LINES");
    const int64_t depth = 16 * items / lines;
    // The rows of a slot of partial sums are whole vectors.
    return Group{a_is_wide(shape) ? Tile{lines, 4, depth} : Tile{shape.m, lines, depth}, items,
                 16 * std::min(shape.m, shape.n) * items};
  };
  return family;
}

// Of the aligned copies that the layout would need.
double copy_bytes(const Shape& shape, const OperandLayout& layout) {
  const auto floats = [&](int64_t extent, bool along_k) {
    return along_k ? double(extent) * double(round_up(shape.k, kCopyPadding))
                   : double(shape.k) * double(round_up(extent, kCopyPadding));
  };
  return double(shape.batch * kFloatBytes) *
         ((layout.a_aligned ? 0 : floats(shape.m, layout.a_along_k)) +
          (layout.b_aligned ? 0 : floats(shape.n, layout.b_along_k)));
}

// The second, if there is one, works on aligned copies.
std::vector<Family> families_for(const DeviceInfo& device, const Machine& machine,
                                 const Shape& shape, const OperandLayout& layout) {
  if (is_thin(shape))
    return {thin_family(device, shape, a_is_wide(shape) ? layout.a_along_k : layout.b_along_k)};
  std::vector<Family> families = {tiled_family(device, layout)};
  // A caller may have filled most of the device's memory.
  const int64_t room = std::min({device.memory_bytes / 64, device.max_buffer_bytes, kMaxSize});
  const double bytes = copy_bytes(shape, layout);
  if (bytes == 0 || bytes > double(room)) return families;
  Family& on_copies = families.emplace_back(tiled_family(device, {.c_aligned = layout.c_aligned}));
  on_copies.aligns = true;
  on_copies.add_other_kernels = [&machine, bytes](const Variables&, const Schedule&, Cost& cost) {
    add_copy(machine, bytes, cost);
  };
  return families;
}

}  // namespace

bool is_thin(const Shape& shape) {
  // With more lines the narrow tiles are as fast, and smaller products do better merged.
  return std::min(shape.m, shape.n) <= 2 && std::max(shape.m, shape.n) * shape.k >= 4096;
}

KernelPlan plan_fast(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                     const Variables& overrides, std::optional<OperandLayout> layout) {
  std::vector<KernelPlan> plans;
  for (const Family& family :
       families_for(device, machine, shape, layout.value_or(dense_layout(shape))))
    plans.push_back(choose_plan(family, device, machine, shape, overrides));
  return std::ranges::min(plans, {}, [](const KernelPlan& plan) { return plan.cost.predicted_us; });
}

KernelPlan plan_repair(const DeviceInfo& device, const Machine& machine, const Shape& shape,
                       const Variables& overrides, const OperandLayout& layout) {
  Family family = tiled_family(device, layout);
  family.strategies.clear();
  // Its usual work is adding up partial sums, for which the smallest work-groups are too few.
  std::erase_if(family.variants, [&](const Variant& variant) {
    return family.describe(variant.parameters).items < 256;
  });
  return choose_plan(family, device, machine, shape, overrides);
}

std::vector<KernelPlan> fast_plans(const DeviceInfo& device, const Machine& machine,
                                   const Shape& shape, const Variables& overrides,
                                   std::optional<OperandLayout> layout) {
  std::vector<KernelPlan> plans;
  for (const Family& family :
       families_for(device, machine, shape, layout.value_or(dense_layout(shape))))
    std::ranges::move(all_plans(family, device, machine, shape, overrides), back_inserter(plans));
  return plans;
}

}  // namespace sgemm
