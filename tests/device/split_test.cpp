// `split` as a BLAS routine. split_data_test.cpp has its accuracy, and split_repair_test.cpp its
// repair.

#include <set>

#include "base/status.h"
#include "device/splitting.h"
#include "engine/gemm/self_test.h"
#include "engine/model/split_plan.h"
#include "support/h100.h"

using namespace sgemm;

TEST_CASE("split solves any BLAS problem, with either operand giving the tile its rows") {
  const TestDevice device;
  // Each layout is a compile, so these four are chosen to have every way of reading and storing.
  for (const int64_t bits : {0, 1, 2, 3}) {
    const int64_t multiple = bits == 0 || bits == 3 ? 4 : 1;
    for (const GemmOptions& options :
         split_engines(device, {{"STRATEGY", 1}, {"TRANSPOSED", bits % 2}})) {
      Gemm gemm(device.context, device.device, options);
      check_property(8, [&] {
        const auto side = [&] { return multiple * pick(3, 140 / multiple); };
        check_blas(device, gemm,
                   {.shape = {side(), side(), pick(0, 200), pick(1, 2)},
                    .transpose_a = bits >= 2,
                    .transpose_b = bits == 2},
                   multiple);
      });
    }
  }
}

TEST_CASE("split is right with shared tiles, and gives the same bits each time") {
  const TestDevice device;
  using enum TileStrategy;
  for (const TileStrategy strategy : {split_k, stream_k}) {
    const Variables schedule = {{"STRATEGY", int64_t(strategy)},
                                {"SHARES", ceil_div(31, device.info.compute_units)}};
    for (const GemmOptions& options : split_engines(device, schedule)) {
      Gemm gemm(device.context, device.device, options);
      const Shape shape{131, 67, 9001};
      if (options.emulate_tensor_cores)
        CHECK_THAT(gemm.settings(plain_problem(shape)), Has(std::string(to_string(strategy))));
      check_property(4, [&] {
        const Shape near{pick(17, shape.m), pick(17, shape.n), shape.k / pick(1, 9), shape.batch};
        check_blas(device, gemm, {.shape = near}, 1);
      });
      const auto run = [&] {
        return device.multiply(gemm, shape, generated(shape, kA), generated(shape, kB));
      };
      CHECK((run() == run()));
    }
  }
}

TEST_CASE("split is right with each tiling that the model chooses from") {
  const TestDevice device;
  for (GemmOptions options : split_engines(device)) {
    const Variables way = {{"PACKED", options.parameters["PACKED"]}};
    std::set<Variables> tilings;
    for (const KernelPlan& plan : split_plans(described_h100(), h100_rates(), {999, 999, 999},
                                              options.parameters["WGMMA"] == 1, way))
      tilings.insert(plan.defines());
    CHECK(!tilings.empty());
    for (const Variables& tiling : tilings) {
      INFO(format_variables(tiling));
      for (const auto& [name, value] : tiling) options.parameters[name] = value;
      Gemm gemm(device.context, device.device, options);
      check_property(2, [&] {
        check_blas(device, gemm, {.shape = {201, 139, pick(200, 500)}}, 1);
      });
    }
  }
}

TEST_CASE("split's workspace is bounded and reused, and work that does not fit goes in panels") {
  const TestDevice device;
  for (GemmOptions options : split_engines(device, {{"STRATEGY", 1}})) {
    if (options.parameters["PACKED"] != 2) continue;
    Gemm roomy(device.context, device.device, options);
    const Shape shape{33, 35, 9001};
    device.multiply(roomy, shape, generated(shape, kA), generated(shape, kB));
    const int64_t bytes = roomy.workspace_bytes();
    const int64_t inputs = (shape.elements(kA) + shape.elements(kB)) * kFloatBytes;
    CHECK((bytes > inputs && bytes <= 2 * inputs));
    check_property(2, [&] { check_blas(device, roomy, {.shape = {33, 35, pick(1, 99)}}, 1); });
    CHECK(roomy.workspace_bytes() == bytes);

    options.packing_bytes = 60000;
    Gemm cramped(device.context, device.device, options);
    for (const Shape& large : {Shape{300, 40, 50}, Shape{40, 300, 50}, Shape{40, 40, 300, 3}}) {
      check_property(2, [&] {
        check_blas(device, cramped, {.shape = large, .transpose_a = pick(0, 1) == 0}, 1);
      });
    }
    CHECK(cramped.workspace_bytes() <= 62000);
    CHECK_THAT(cramped.settings(plain_problem({300, 40, 50})), Has("in panels"));
  }
}

TEST_CASE("the self-test passes what works, and no more") {
  const TestDevice device;
  Programs programs(device.context, device.device);
  const Variables smallest = {
      {"WGMMA", 0}, {"PACKED", 2}, {"WARPGROUPS", 1}, {"COLUMNS", 64}, {"STAGES", 2}};
  CHECK(passes_self_test(programs, device.info, smallest, true));
  DeviceInfo cramped = device.info;
  cramped.local_bytes = 16384;
  cramped.extra_static_local_bytes = 0;
  CHECK_FALSE(passes_self_test(programs, cramped, smallest, true));
  if (has_tensor_cores(device.info)) {
    CHECK(find_tensor_cores(programs, device.info).wgmma == may_have_wgmma(device.info));
    return;
  }
  CHECK_THROWS_WITH(Gemm(device.context, device.device, {.arithmetic = Arithmetic::split}),
                    Has("needs the tensor cores"));
}

TEST_CASE("auto takes split only where rates are known, and show that it is faster") {
  const TestDevice device;
  const Shape shape{259, 259, 4099};
  GemmOptions options = split_engines(device).at(0);
  options.kernel = DeviceKind::gpu;
  options.arithmetic = Arithmetic::automatic;
  options.parameters = small_tiling(options.parameters);
  const auto route_with = [&](std::optional<double> times_fp32) {
    options.machine.reset();
    if (times_fp32) {
      options.machine = estimate_machine(device.info);
      options.machine->mma_flops = *times_fp32 * options.machine->core_flops;
    }
    Gemm gemm(device.context, device.device, options);
    const std::vector<float> c =
        device.multiply(gemm, shape, std::vector<float>(shape.elements(kA), 2),
                        std::vector<float>(shape.elements(kB), 3));
    CHECK((c == std::vector<float>(c.size(), 6 * float(shape.k))));
    const std::string route = gemm.last_route().name();
    CHECK_THAT(gemm.settings(plain_problem(shape)),
               Has(route.empty() ? "takes fast" : "takes split"));
    return route;
  };
  CHECK(route_with({}) == "");
  CHECK(route_with(1) == "");
  CHECK(route_with(16) == "fp16x3");
}

TEST_CASE("each kind of kernel passes the library's self-test, and leaves the call right") {
  const TestDevice device;
  std::vector<GemmOptions> engines = split_engines(device, {{"STRATEGY", 3}, {"SHARES", 9}});
  engines.push_back({DeviceKind::cpu});
  for (const int64_t strategy : {2, 4})
    engines.push_back(
        {DeviceKind::gpu, small_tiling({{"STRATEGY", strategy}, {"SHARES", 9}, {"LINES", 64}})});
  for (GemmOptions options : engines) {
    options.tests_kernels = true;
    Gemm gemm(device.context, device.device, options);
    for (const Shape& shape :
         {Shape{7, 9, 901, 5}, Shape{1, 77, 901}, Shape{77, 2, 901}, Shape{9, 9, 0}})
      check_property(1, [&] { check_blas(device, gemm, {.shape = shape}, 1); });
  }
}
