// The GPU kernels of `fast`, which are portable, so any device runs them.

#include <set>

#include "device/blas.h"
#include "engine/device/pocl.h"
#include "support/h100.h"
#include "support/processes.h"

using namespace sgemm;

namespace {

Gemm gpu_gemm(const TestDevice& device, const Variables& parameters) {
  return {device.context, device.device, {DeviceKind::gpu, parameters}};
}

// So many work-groups for each compute unit that there are at least `sharers` in all.
Variables sharing(const TestDevice& device, TileStrategy strategy, int64_t sharers) {
  return {{"STRATEGY", int64_t(strategy)},
          {"SHARES", ceil_div(sharers, device.info.compute_units)}};
}

}  // namespace

TEST_CASE("the GPU kernel solves any BLAS problem") {
  const TestDevice device;
  Gemm gemm = gpu_gemm(device, small_tiling({{"BAND", 2}, {"STRATEGY", 1}, {"LINES", 64}}));
  check_property(60, [&] {
    Problem problem = any_problem(60);
    const int64_t multiple = pick(0, 1) == 0 ? 1 : 4;
    problem.shape.m = round_up(problem.shape.m, multiple);
    problem.shape.n = round_up(problem.shape.n, multiple);
    check_blas(device, gemm, problem, multiple);
  });
}

TEST_CASE("so it does on aligned copies of operands that are not aligned") {
  const TestDevice device;
  Machine copies_are_free = estimate_machine(device.info);
  copies_are_free.launch_us = 0;
  copies_are_free.bandwidth = copies_are_free.cache_bandwidth = HUGE_VAL;
  Gemm gemm(device.context, device.device,
            {.kernel = DeviceKind::gpu,
             .parameters = small_tiling({{"BAND", 2}, {"STRATEGY", 1}, {"LINES", 64}}),
             .machine = copies_are_free});
  for (const Shape& shape : {Shape{40, 40, 41}, Shape{40, 41, 40}, Shape{41, 43, 45, 3}}) {
    CHECK_THAT(gemm.settings(plain_problem(shape)), Has("on aligned copies"));
    const std::vector<float> c = device.multiply(gemm, shape, std::vector(shape.elements(kA), 2.0F),
                                                 std::vector(shape.elements(kB), 3.0F));
    CHECK((c == std::vector(shape.elements(kC), 6 * float(shape.k))));
  }
  CHECK_THAT(gemm.settings(plain_problem({40, 40, 40})), !Has("on aligned copies"));
  check_property(40, [&] { check_blas(device, gemm, any_problem(60), 1); });
}

TEST_CASE("split-K and Stream-K are right, and give the same bits each time") {
  const TestDevice device;
  for (const TileStrategy strategy : {TileStrategy::split_k, TileStrategy::stream_k}) {
    Gemm gemm = gpu_gemm(device, small_tiling(sharing(device, strategy, 23)));
    check_property(12, [&] {
      const int64_t most = pick(0, 2) == 0 ? 30 : 150;
      check_blas(device, gemm, {.shape = {pick(3, most), pick(3, most), pick(9, 400), pick(1, 2)}},
                 1);
    });
    const Shape shape{70, 69, 3001};
    CHECK_THAT(gemm.settings(plain_problem(shape)), Has(std::string(to_string(strategy))));
    const auto run = [&] {
      return device.multiply(gemm, shape, generated(shape, kA), generated(shape, kB));
    };
    const std::vector<float> first = run();
    for (int again = 0; again < 5; again++) CHECK((run() == first));
  }
}

TEST_CASE("small products are right when merged into tiles") {
  const TestDevice device;
  Gemm gemm = gpu_gemm(device, small_tiling({{"STRATEGY", int64_t(TileStrategy::merge_batch)}}));
  CHECK_THAT(gemm.settings(plain_problem({5, 8, 9, 100})), Has("merge_batch, 4 products a tile"));
  check_property(30, [&] {
    const Shape shape{pick(3, 16), pick(3, 16), pick(1, 30), pick(2, 40)};
    check_blas(device, gemm, {.shape = shape, .transpose_a = pick(0, 1) == 0}, 1);
  });
}

TEST_CASE("the thin GPU kernel solves any BLAS problem, whole or with K split") {
  const TestDevice device;
  Variables parameters = sharing(device, TileStrategy::split_k, 16);
  parameters.insert({{"ITEMS", 64}, {"LINES", 16}});
  Gemm gemm = gpu_gemm(device, parameters);
  CHECK_THAT(gemm.settings(plain_problem({1, 20, 3000})), Has("LINES=16") && Has("split_k"));
  check_property(20, [&] { check_blas(device, gemm, thin_problem(2, 1), 1); });
  check_property(12, [&] { check_blas(device, gemm, thin_problem(1, 4), 4); });
}

TEST_CASE("the GPU kernel is right with each tiling that the model chooses from") {
  const TestDevice device;
  std::set<Variables> tilings;
  for (const KernelPlan& plan : fast_plans(described_h100(), h100_rates(), {999, 999, 999}, {}))
    tilings.insert(plan.defines());
  CHECK(tilings.size() == 14);
  for (Variables tiling : tilings) {
    INFO(format_variables(tiling));
    // Those with the deepest tiles need more than the 32 KiB that OpenCL promises.
    if (device.info.local_bytes <= 32768 &&
        8 * tiling["TILE_K"] * (tiling["TILE_M"] + tiling["TILE_N"]) >= 32768) {
      tiling["STRATEGY"] = int64_t(TileStrategy::tiled);
      CHECK_THROWS_WITH(gpu_gemm(device, tiling).settings(plain_problem({999, 999, 999})),
                        Has("MAX_LOCAL_BYTES"));
      continue;
    }
    const Shape shape{tiling["TILE_M"] + 9, tiling["TILE_N"] + 4, 3 * tiling["TILE_K"] + 5};
    tiling["STRATEGY"] = int64_t(TileStrategy::tiled);
    Gemm gemm = gpu_gemm(device, tiling);
    check_property(3, [&] { check_blas(device, gemm, {.shape = shape}, 4); });
  }
}

TEST_CASE("new shapes need no new compile, and soon no new workspace") {
  const TestDevice device;
  Gemm gemm = gpu_gemm(device, small_tiling(sharing(device, TileStrategy::split_k, 16)));
  const auto run = [&](int64_t m, int64_t k) {
    const Shape shape{m, 31, k};
    device.multiply(gemm, shape, generated(shape, kA), generated(shape, kB));
    return std::pair{gemm.compiled_programs(), gemm.workspace_bytes()};
  };
  const auto first = run(32, 4001);
  CHECK(first.second > 0);
  for (int64_t m = 3; m < 32; m++) CHECK(run(m, 20 * m + 1) == first);
}

TEST_CASE("calls on one queue take turns with its workspace, and those on another do not wait") {
  const TestDevice device;
  Gemm gemm = gpu_gemm(device, small_tiling(sharing(device, TileStrategy::split_k, 16)));
  const Shape shape{31, 31, 20001};
  const std::array queues = {device.queue, cl::CommandQueue(device.context, device.device)};
  const cl::Buffer b = device.upload(std::vector<float>(shape.elements(kB), 1));
  std::vector<float> c(shape.elements(kC));
  std::vector<cl::Buffer> results;
  Events done(8);
  for (size_t call = 0; call < done.size(); call++) {
    results.push_back(device.upload(c));
    gemm.enqueue(queues[call / 2 % 2], plain_problem(shape),
                 device.upload(std::vector(shape.elements(kA), float(call))), b, results.back(), {},
                 &done[call]);
  }
  cl::UserEvent later(device.context);
  const Events blocked = {later};
  queues[1].enqueueMarkerWithWaitList(&blocked);
  gemm.enqueue(queues[0], plain_problem(shape), b, b, device.upload(c), {}, &done.emplace_back());
  for (const cl::CommandQueue& queue : queues) queue.flush();
  done.back().wait();
  later.setStatus(CL_COMPLETE);
  for (size_t call = 0; call < results.size(); call++) {
    device.queue.enqueueReadBuffer(results[call], CL_TRUE, 0, c.size() * sizeof(float), c.data(),
                                   &done);
    CHECK(std::count(c.begin(), c.end(), float(call * shape.k)) == std::ssize(c));
  }
}

TEST_CASE("a call does not inherit the wait list of the one that had the workspace before") {
  const TestDevice device;
  const bool keeps_order = device.queue.getInfo<CL_QUEUE_PROPERTIES>() == 0;
  Gemm gemm = gpu_gemm(device, small_tiling(sharing(device, TileStrategy::split_k, 16)));
  const Shape shape{31, 31, 2001};
  const std::vector<float> ones(shape.elements(kA), 1);
  const cl::Buffer input = device.upload(ones);
  const auto enqueue_behind = [&](const cl::Event& event) {
    cl::Event done;
    gemm.enqueue(device.queue, plain_problem(shape), input, input, device.upload(ones), {event},
                 &done);
    return done;
  };
  cl::UserEvent gate(device.context);
  Events held = {enqueue_behind(gate)};
  const int64_t one_workspace = gemm.workspace_bytes();
  held.push_back(enqueue_behind(held.back()));
  CHECK(gemm.workspace_bytes() == one_workspace);
  // Other drivers may keep a queue in order though they need not, and PoCL does for a shared
  // buffer.
  cl::Event free;
  gemm.enqueue(device.queue, plain_problem(shape), device.upload(ones), device.upload(ones),
               device.upload(ones), {}, &free);
  device.queue.flush();
  const auto has_ended = [&] {
    return free.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
  };
  if (is_pocl_cpu(device.info)) CHECK(comes_true(has_ended));
  for (int call = 0; call < 10; call++) held.push_back(enqueue_behind(gate));
  CHECK(gemm.workspace_bytes() ==
        (keeps_order ? 1 : Workspaces::kMostForEachQueue) * one_workspace);
  gate.setStatus(CL_COMPLETE);
  cl::Event::waitForEvents(held);
}
