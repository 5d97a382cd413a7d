#include <set>

#include "base/arithmetic.h"
#include "base/error.h"
#include "engine/device/nvidia.h"
#include "engine/model/fast_plan.h"
#include "engine/model/split_plan.h"
#include "support/h100.h"
#include "support/other_gpus.h"
#include "support/property.h"

using namespace sgemm;

namespace {

Shape any_shape() {
  const auto size = [] { return pick(1, int64_t{1} << pick(1, 14)); };
  return {size(), size(), size(), pick(0, 3) == 0 ? size() : 1};
}

TileStrategy strategy_for(const Shape& shape) {
  return plan_fast(described_h100(), h100_rates(), shape).schedule.strategy();
}

// TILE_M, TILE_N, TILE_K and TEAMS
using TilingNames = std::set<std::array<int64_t, 4>>;

// Those that may run on the operands as they are, with no copies.
TilingNames tilings_offered(const DeviceInfo& device, const OperandLayout& layout) {
  TilingNames names;
  for (const KernelPlan& plan :
       fast_plans(device, estimate_machine(device), {512, 512, 512}, {}, layout)) {
    if (!plan.aligns)
      names.insert({plan.tile.m, plan.tile.n, plan.tile.k, plan.parameters.at("TEAMS")});
  }
  return names;
}

}  // namespace

TEST_CASE("a schedule gives every sharer work, and at most two pieces") {
  check_property(300, [] {
    const Shape shape = any_shape();
    const Tile tile{16 << pick(0, 3), 16 << pick(0, 3), 8 << pick(0, 3), 4};
    const auto schedule = make_schedule(shape, tile, 8, TileStrategy(pick(1, 3)), pick(1, 2000));
    if (!schedule) return;
    RC_ASSERT(schedule->whole_tiles + schedule->shared_tiles ==
              shape.batch * ceil_div(shape.m, tile.m) * ceil_div(shape.n, tile.n));
    if (schedule->sharers == 0) return;
    const int64_t k_blocks = int64_t{schedule->shared_tiles} * schedule->k_blocks;
    RC_ASSERT(schedule->sharers > schedule->shared_tiles && schedule->sharers <= k_blocks);
    RC_ASSERT(schedule->sharers * k_blocks <= kMaxSize);
    const int64_t period = schedule->shared_tiles / schedule->periods;
    RC_ASSERT(int64_t{schedule->inverse} * (schedule->sharers / schedule->periods) % period ==
              1 % period);
  });
}

TEST_CASE("Stream-K shares only the last wave") {
  const Schedule schedule =
      make_schedule({4096, 4096, 4096}, {128, 256, 8}, 8, TileStrategy::stream_k, 132).value();
  CHECK(std::vector{schedule.whole_tiles, schedule.shared_tiles, schedule.sharers} ==
        std::vector{396, 116, 132});
  CHECK(schedule.partial_bytes() == int64_t{248} * 128 * 256 * 4);
  CHECK_FALSE(make_schedule({128, 256 * 132, 64}, {128, 256, 8}, 8, TileStrategy::stream_k, 132));
}

TEST_CASE("the model chooses the strategy that a shape calls for") {
  CHECK(strategy_for({2048, 2048, 2048}) == TileStrategy::tiled);
  CHECK(strategy_for({128, 128, 65536}) == TileStrategy::split_k);
  CHECK(strategy_for({2304, 2304, 2304}) == TileStrategy::stream_k);
  CHECK(strategy_for({8, 8, 8, 20000}) == TileStrategy::merge_batch);
  CHECK(strategy_for({64, 64, 64, 1024}) == TileStrategy::tiled);
  CHECK(plan_fast(described_h100(), h100_rates(), {1, 4096, 4096}).stem == "kernels/fast/thin");
  CHECK(plan_fast(described_h100(), h100_rates(), {8192, 16, 8192}).schedule.tile_n == 16);
  CHECK(plan_fast(described_h100(), h100_rates(), {256, 256, 256}).schedule.tile_m == 16);
}

TEST_CASE("unaligned operands are copied where that pays, and where there is room") {
  DeviceInfo device = described_h100();
  const auto aligns = [&](const Shape& shape) {
    return plan_fast(device, h100_rates(), shape).aligns;
  };
  CHECK(aligns({1777, 1391, 2113}));
  CHECK_FALSE(aligns({1776, 1392, 2112}));
  CHECK_FALSE(aligns({130, 293, 237}));
  device.memory_bytes = 1024 * kMebibyte;
  CHECK_FALSE(aligns({1777, 1391, 2113}));
}

TEST_CASE("its predictions are near the times that an H100 took") {
  const auto fast_us = [](const Shape& shape) {
    return plan_fast(described_h100(), h100_rates(), shape).cost.predicted_us;
  };
  CHECK(fast_us({256, 256, 256}) == Approx(6.5).epsilon(0.1));
  CHECK(fast_us({4096, 4096, 4096}) == Approx(2580).epsilon(0.1));
  CHECK(fast_us({8192, 16, 8192}) == Approx(106).epsilon(0.1));
  CHECK(plan_split(described_h100(), h100_rates(), {8192, 8192, 8192}, true).cost.predicted_us ==
        Approx(4900).epsilon(0.1));
}

TEST_CASE("all shapes come to a few kernels, and to bounded partial sums") {
  std::set<Variables> kernels;
  check_property(150, [&] {
    const Shape shape = any_shape();
    for (const KernelPlan& plan : {plan_fast(described_h100(), h100_rates(), shape),
                                   plan_split(described_h100(), h100_rates(), shape, true)}) {
      kernels.insert(plan.defines());
      RC_ASSERT(plan.schedule.partial_bytes() <= 40 * kMebibyte);
      RC_ASSERT(plan.cost.flops >= shape.flops() && plan.cost.predicted_us > plan.cost.compute_us);
    }
  });
  CHECK(kernels.size() <= 45);
}

TEST_CASE("a plan fits the device, and follows the overrides") {
  DeviceInfo small = described_h100();
  small.max_group_items = 128;
  CHECK(plan_fast(small, h100_rates(), {8192, 8192, 64}).items <= 128);
  small = described_h100();
  small.extra_static_local_bytes = 0;
  CHECK(plan_split(small, h100_rates(), {8192, 8192, 8192}, false).parameters.at("COLUMNS") == 64);
  CHECK_THROWS_WITH(plan_split(small, h100_rates(), {64, 64, 64}, false, {{"WGMMA", 1}}),
                    Has("self-test"));

  // These are all that a tuning may hold; what they leave open has to suit them.
  const Variables tuned = {{"TILE_M", 128}, {"TILE_N", 256}, {"TILE_K", 8}, {"ITEM_M", 16},
                           {"ITEM_N", 8},   {"LEAD", 2},     {"BAND", 16}};
  const KernelPlan plan = plan_fast(described_h100(), h100_rates(), {256, 256, 256}, tuned);
  CHECK(std::includes(plan.parameters.begin(), plan.parameters.end(), tuned.begin(), tuned.end()));
  CHECK(plan.parameters.at("TEAMS") == 1);
  CHECK(plan_fast(described_h100(), h100_rates(), {64, 64, 9999}, {{"STRATEGY", 1}})
            .schedule.sharers == 0);
  CHECK_THROWS_AS(plan_fast(described_h100(), h100_rates(), {64, 64, 64}, {{"STRATEGY", 5}}),
                  InputError);
}

TEST_CASE("each vendor's GPUs are offered the tilings that fit their registers") {
  CHECK(tilings_offered(described_gfx90a(), {}).size() == 11);
  CHECK(tilings_offered(described_gfx1100(), {.a_aligned = false}).size() == 11);
  const DeviceInfo intel = described_acm_g10();
  TilingNames lean = {{64, 64, 16, 1}, {32, 32, 32, 4}, {32, 32, 8, 1}};
  CHECK(tilings_offered(intel, {.a_aligned = false}) == lean);
  CHECK(tilings_offered(intel, {.b_aligned = false}) == lean);
  lean.insert({{128, 128, 16, 1}, {16, 32, 64, 8}});
  CHECK(tilings_offered(intel, {}) == lean);

  DeviceInfo other = intel;
  other.vendor = "ARM";
  CHECK(tilings_offered(other, {}) == tilings_offered(described_gfx90a(), {}));
  CHECK_FALSE(tilings_offered(described_h100(), {}).contains({64, 64, 16, 1}));
}

TEST_CASE("overrides may ask for a tiling that spills") {
  const DeviceInfo intel = described_acm_g10();
  const KernelPlan plan = plan_fast(intel, estimate_machine(intel), {999, 999, 999},
                                    {{"ITEM_M", 8}, {"ITEM_N", 8}, {"TILE_M", 128}});
  CHECK(std::vector{plan.tile.m, plan.tile.n, plan.tile.k} == std::vector<int64_t>{128, 128, 8});
}

TEST_CASE("a compute unit holds as many work-groups as its vendor's registers allow") {
  const auto resident = [](const DeviceInfo& device) {
    const Variables tile = {{"TILE_M", 128}, {"TILE_N", 128}, {"TILE_K", 8}};
    return plan_fast(device, estimate_machine(device), {4096, 4096, 4096}, tile).wave /
           device.compute_units;
  };
  CHECK(resident(described_h100()) == 1);
  CHECK(resident(described_gfx1100()) == 5);
  DeviceInfo amd = described_gfx90a();
  CHECK(resident(amd) == 2);
  amd.architecture = "gfx906";
  CHECK(resident(amd) == 1);
}

TEST_CASE("PTX is retargeted to sm_90a, and its hidden instructions uncovered") {
  CHECK(ptx_for_sm_90a(".version 9.0\n.target sm_90, texmode\n//sm_90a one;\n //sm_90a two;\n") ==
        ".version 9.0\n.target sm_90a, texmode\none;\n two;\n");
  CHECK(ptx_for_sm_90a("\n.target sm_90a\n") == "\n.target sm_90a\n");
  CHECK_FALSE(ptx_for_sm_90a("\n.target sm_89\n//sm_90a one;\n"));
  DeviceInfo device = described_h100();
  for (const auto& [name, has] : {std::pair{"sm_75", false}, {"sm_80", true}, {"sm_120", true}}) {
    device.architecture = name;
    CHECK(has_tensor_cores(device) == has);
  }
}
