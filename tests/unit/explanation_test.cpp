#include <cmath>

#include "engine/model/fast_plan.h"
#include "engine/profile/ceilings.h"
#include "probe/explanation.h"
#include "support/h100.h"
#include "support/property.h"
#include "support/scratch.h"

using namespace sgemm;

namespace {

Shape any_shape_to_explain() {
  const auto side = [] { return pick(1, int64_t{1} << pick(1, 13)); };
  return {side(), side(), side(), pick(0, 2) == 0 ? pick(2, 100) : 1};
}

Profile h100_profile() { return parse_profile(slurp(fixture("formats/profile-1.json"))); }

}  // namespace

TEST_CASE("each strategy's totals cover the whole problem, and its cores cover the totals") {
  const DeviceInfo device = described_h100();
  check_property(300, [&] {
    const Shape shape = any_shape_to_explain();
    const bool ideal = pick(0, 1) == 0;
    Machine machine = estimate_machine(device);
    if (ideal) machine.cores = pick(1, 200);
    const int64_t element = ideal ? 2 * pick(1, 2) : 4;
    const Explanation all =
        ideal ? explain_ideal(machine, {shape, element}) : explain_fast(device, machine, shape);
    RC_ASSERT(all.size() == 6U);
    for (const StrategyCost& strategy : all) {
      const Cost& cost = strategy.plan.cost;
      RC_ASSERT(cost.flops >= shape.flops());
      RC_ASSERT(cost.read_bytes >= double(element * (shape.elements(kA) + shape.elements(kB))));
      RC_ASSERT(cost.read_bytes <= cost.loaded_bytes);
      RC_ASSERT(cost.written_bytes >= double(element * shape.elements(kC)));
      RC_ASSERT(strategy.flops_per_step() * double(strategy.steps_per_core() * machine.cores) >=
                0.999 * cost.flops);
      RC_ASSERT(cost.predicted_us >= std::max(cost.compute_us, cost.memory_us));
      RC_ASSERT(recommend(all).plan.cost.predicted_us <= 1.000001 * cost.predicted_us);
    }
  });
}

TEST_CASE("explain recommends what the library chooses, and its parameters ask for that plan") {
  const DeviceInfo device = described_h100();
  check_property(300, [&] {
    const Shape shape = any_shape_to_explain();
    const Explanation all = explain_fast(device, estimate_machine(device), shape);
    const double chosen_us = plan_fast(device, estimate_machine(device), shape).cost.predicted_us;
    RC_ASSERT(std::abs(recommend(all).plan.cost.predicted_us / chosen_us - 1) < 1e-3);
    for (const StrategyCost& strategy : all)
      RC_ASSERT(plan_fast(device, estimate_machine(device), shape, strategy.plan.parameters)
                    .cost.predicted_us == strategy.plan.cost.predicted_us);
  });
}

TEST_CASE("a sliding window reads less than rows of tiles do, and sharing K pays on few tiles") {
  const Machine machine{
      .cores = 16, .core_flops = 1e12, .bandwidth = 1e11, .cache_bandwidth = HUGE_VAL};
  // Of 32 x 32 tiles, 1 x 16 are in flight, or 4 x 4.
  const Explanation square = explain_ideal(machine, {{4096, 4096, 4096}});
  const double matrix = 4096.0 * 4096 * 4;
  CHECK(square[0].plan.cost.read_bytes == (2 + 32) * matrix);
  CHECK(square[1].plan.cost.read_bytes == (8 + 8) * matrix);
  CHECK(square[0].limit() == "memory");
  CHECK(recommend(square).name == "sliding_window");
  CHECK(recommend(explain_ideal(machine, {{128, 256, 1 << 16}})).name == "split_k");
  const Machine quick_memory{
      .cores = 16, .core_flops = 1e12, .bandwidth = HUGE_VAL, .cache_bandwidth = HUGE_VAL};
  CHECK(recommend(explain_ideal(quick_memory, {{128, 17 * 128, 4096}})).name == "stream_k");
}

TEST_CASE("a profile of format 1 is read whole") {
  const Profile profile = h100_profile();
  CHECK(format_profile(profile) == slurp(fixture("formats/profile-1.json")));
  CHECK(profile.device.kind == DeviceKind::gpu);
  CHECK(profile.value("fma") == Approx(66396).epsilon(1e-4));
  CHECK_THROWS_WITH(parse_profile(R"({"format": 2})"), Has("newer sgemm"));
  CHECK_THROWS_WITH(parse_profile("m,n,k"), Has("not a profile"));
  Profile still = profile;
  still.probes[0].value = 0;
  CHECK_THROWS_WITH(parse_profile(format_profile(still)), Has("the probe fma"));
}

TEST_CASE("the limit is the FMA rate, the tensor cores' for split, or the memory's") {
  const Profile profile = h100_profile();
  CHECK(speed_limit(profile, {4096, 4096, 4096}, false, true).gflops == profile.value("fma"));
  CHECK(speed_limit(profile, {4096, 4096, 4096}, true, true).gflops ==
        Approx(356630).epsilon(1e-4));
  const Shape vector{1, 4096, 4096};
  CHECK(speed_limit(profile, vector, false, true).gflops ==
        Approx(profile.value("global_bandwidth") / 2).epsilon(1e-3));
  CHECK(speed_limit(profile, vector, false, false).cause == "the FMA rate");
}

TEST_CASE("an FMA rate that the architecture cannot explain is flagged") {
  const DeviceInfo rtx{.name = "NVIDIA GeForce RTX 3090", .architecture = "sm_86"};
  CHECK(calibration_fault(rtx, 232.8).empty());
  CHECK_THAT(calibration_fault(rtx, 130), Has("far below the 256"));
  CHECK_THAT(calibration_fault(rtx, 503), Has("above the 256"));
  CHECK(calibration_fault({.architecture = "sm_999"}, 503).empty());
  CHECK(vendor_flops_per_cycle(rtx, true) == 512.0);
  CHECK(!vendor_flops_per_cycle({.name = "NVIDIA L40", .architecture = "sm_89"}, true));
}
