#include "engine/gemm/self_test.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/status.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "engine/gemm/test_product.h"

namespace sgemm {
namespace {

void require_passed(Programs& programs, const std::vector<KernelBuild>& builds,
                    const std::function<bool()>& test) {
  if (programs.passes(builds, [&] { return runs_long_loops(programs) && test(); })) return;
  throw KernelFault(
      Cause::unsupported,
      formatted("this device's driver, {}, gets a test of {}.cl wrong, so it is not used; "
                "update the driver, or choose another device",
                driver_name(inspect_device(programs.device())), builds.front().stem));
}

// Two tiles each way with the last of each cut short, and a few k-blocks with the last cut short
// too.
Shape shape_over(const Tile& tile, int64_t batch) {
  return {tile.m + 4, tile.n + 4, 4 * tile.k + 4, batch};
}

// The plan's kernel on another shape. Where it shares tiles, some are whole and some in work units.
ReadyPlan plan_on(const Shape& shape, KernelPlan plan) {
  const Schedule& usual = plan.schedule;
  const TileStrategy strategy = usual.merge > 1     ? TileStrategy::merge_batch
                                : usual.sharers > 0 ? TileStrategy::stream_k
                                                    : TileStrategy::tiled;
  constexpr int64_t kSharers = 5;
  plan.schedule = make_schedule(shape, plan.tile, usual.band, strategy, kSharers).value();
  return {plan};
}

// A thin kernel is built for its number of lines, and shares tiles only evenly.
ReadyPlan thin_plan_on(const Shape& shape, KernelPlan plan) {
  const int64_t tiles = make_schedule(shape, plan.tile, 1, TileStrategy::tiled, 1).value().jobs();
  const bool shares = plan.schedule.sharers > 0;
  plan.schedule = make_schedule(shape, plan.tile, 1,
                                shares ? TileStrategy::split_k : TileStrategy::tiled, 2 * tiles)
                      .value();
  return {plan};
}

Shape thin_shape_like(const Shape& shape, int64_t wide, int64_t depth) {
  return a_is_wide(shape) ? Shape{wide, shape.n, depth, 2} : Shape{shape.m, wide, depth, 2};
}

}  // namespace

void require_right_on_cpu(Programs& programs, const DeviceInfo& device, const Variables& parameters,
                          const Shape& shape, const OperandLayout& layout) {
  // These kernels are the same for any alignment.
  const OperandLayout unaligned{layout.a_along_k, layout.b_along_k, false, false};
  const bool thin = is_thin(shape);
  Variables variables = with_layout(parameters, unaligned);
  if (thin) variables[a_is_wide(shape) ? "N" : "M"] = std::min(shape.m, shape.n);
  const int64_t columns = parameters.at("VECTORS") * parameters.at("WIDTH");
  const int64_t depth = std::min<int64_t>(parameters.at("BLOCK_K"), 2048) + 77;
  const Shape test = thin ? thin_shape_like(shape, 203, 588)
                          : Shape{9 * parameters.at("ROWS") + 1, 2 * columns + 3, depth, 2};
  require_passed(programs, {{thin ? "kernels/fast/cpu_thin" : "kernels/fast/cpu", variables}}, [&] {
    CpuPlan plan = plan_on_cpu(device, test, parameters, layout.a_along_k, layout.b_along_k);
    plan.threads = device.compute_units;
    return std::ranges::all_of(std::array{1, 3}, [&](int32_t splits) {
      plan.jobs.parts[CpuJobs::kDepths] = splits;
      return comes_out_right(programs, device, {test, unaligned},
                             [&](const Call& call, const Product& product) {
                               enqueue_on_cpu(call, product, parameters, plan);
                             });
    });
  });
}

void require_right(Programs& programs, const DeviceInfo& device, const KernelPlan& plan,
                   const OperandLayout& layout) {
  const Schedule& usual = plan.schedule;
  const Shape shape = usual.shape();
  Variables variables = with_layout(plan.defines(), layout);
  variables["MERGED"] = int64_t{usual.merge > 1};
  OperandLayout tested = layout;
  tested.c_aligned = !stores_floats(plan, layout);
  variables["C_ALIGNED"] = int64_t{tested.c_aligned};
  Shape test = shape_over(plan.tile, 2);
  if (is_thin(shape)) {
    variables[a_is_wide(shape) ? "N" : "M"] = std::min(shape.m, shape.n);
    test = thin_shape_like(shape, std::max(test.m, test.n), 4 * plan.tile.k + 4);
    while (!is_thin(test)) test = thin_shape_like(shape, 2 * std::max(test.m, test.n), test.k);
  } else if (usual.merge > 1) {
    test = {shape.m, shape.n, std::min<int64_t>(test.k, 4095 / std::max(shape.m, shape.n) / 4 * 4),
            2 * usual.merge + 1};
  }
  std::vector<KernelBuild> builds = {{plan.stem, variables}};
  if (usual.sharers > 0) builds.push_back({"kernels/common/reduce", {}});
  if (plan.aligns) builds.push_back({"kernels/fast/align", {}});
  require_passed(programs, builds, [&] {
    ReadyPlan ready = is_thin(shape) ? thin_plan_on(test, plan) : plan_on(test, plan);
    return comes_out_right(
        programs, device, {test, tested},
        [&](const Call& call, const Product& product) { enqueue_on_gpu(call, product, ready); });
  });
}

void require_right(Programs& programs, const DeviceInfo& device, const SplitPlans& plans,
                   const OperandLayout& layout, bool emulated) {
  const KernelBuild multiply = multiply_build(device, plans.multiply, layout, emulated);
  const Variables repair = with_layout(plans.repair.defines(), layout);
  const Variables shared = {{"SHARED", int64_t{plans.multiply.schedule.sharers > 0}}};
  require_passed(
      programs, {multiply, {"kernels/split/repair", repair}, {"kernels/split/pack", shared}}, [&] {
        const Shape test = shape_over(plans.multiply.tile, 2);
        // The repair would hide tensor cores that give NaN, so it must have done the hard row
        // alone.
        const auto repaired_one_row = [&](const Workspace& workspace) {
          return read_route(workspace, test.n).repaired == 1.0;
        };
        return std::ranges::all_of(std::array{kMaxSize, int64_t{0}}, [&](int64_t most_microtiles) {
          SplitPlans ready{plan_on(test, plans.multiply), plan_on(test, plans.repair),
                           most_microtiles};
          return comes_out_right(
              programs, device, {test, layout, true},
              [&](const Call& call, const Product& product) {
                enqueue_split(call, product, ready, emulated, true);
              },
              repaired_one_row);
        });
      });
}

void require_right_scaling(Programs& programs, const DeviceInfo& device) {
  // With K = 1 the test's product is zero, which leaves -C.
  require_passed(programs, {{"kernels/fast/scale", {}}}, [&] {
    return comes_out_right(programs, device, {{9, 11, 1, 2}}, enqueue_scaling);
  });
}

bool passes_self_test(Programs& programs, const DeviceInfo& device, const Variables& parameters,
                      bool emulated) {
  constexpr Shape kShape{256, 256, 256};
  Variables whole_tiles = parameters;
  whole_tiles["STRATEGY"] = int64_t(TileStrategy::tiled);
  try {
    require_right(
        programs, device,
        make_split_plans(device, estimate_machine(device), kShape, true, whole_tiles, {}, emulated),
        {}, emulated);
    return true;
  } catch (const KernelFault&) {
    return false;
  } catch (const InputError&) {
    return false;
  } catch (const cl::Error&) {
    return false;
  }
}

TensorCores find_tensor_cores(Programs& programs, const DeviceInfo& device) {
  if (!has_tensor_cores(device)) throw KernelFault(Cause::unsupported, kNeedsTensorCores);
  const auto passes = [&](int64_t wgmma, int64_t warpgroups, int64_t columns) {
    return passes_self_test(
        programs, device,
        {{"WGMMA", wgmma}, {"PACKED", 2}, {"WARPGROUPS", warpgroups}, {"COLUMNS", columns}});
  };
  if (may_have_wgmma(device) && passes(1, 2, 128)) return {.wgmma = true};
  if (passes(0, 1, 128)) return {};
  if (passes(0, 1, 64)) return {.large_local_memory = false};
  throw KernelFault(Cause::unsupported,
                    "split fails its self-test with this driver; use fast, or another driver");
}

}  // namespace sgemm
