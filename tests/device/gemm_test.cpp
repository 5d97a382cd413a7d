#include <set>

#include "device/blas.h"
#include "engine/device/pocl.h"
#include "engine/gemm/argument_checks.h"
#include "support/processes.h"

using namespace sgemm;

TEST_CASE("the CPU kernel solves any BLAS problem") {
  const TestDevice device;
  Gemm gemm(device.context, device.device, {.kernel = DeviceKind::cpu});
  check_property(100, [&] { check_blas(device, gemm, any_problem(70), 1); });
  check_property(3, [&] {
    check_blas(device, gemm, {.shape = {pick(257, 400), pick(257, 300), 9}}, 1);
  });
}

TEST_CASE("the thin CPU kernel solves any BLAS problem") {
  const TestDevice device;
  Gemm gemm(device.context, device.device, {.kernel = DeviceKind::cpu});
  CHECK_THAT(gemm.settings(plain_problem({2, 100, 100})), Has("thin"));
  check_property(40, [&] { check_blas(device, gemm, thin_problem(pick(1, 2), 1), 1); });
  check_property(6, [&] { check_blas(device, gemm, in_any_layout({1, pick(4100, 4300), 5}), 1); });
  check_property(6, [&] { check_blas(device, gemm, in_any_layout({5, 2, pick(4100, 4300)}), 1); });
}

TEST_CASE("the CPU kernel is right at each vector width, in many blocks and layers") {
  const TestDevice device;
  for (const int64_t width : {4, 8, 16}) {
    const Variables parameters = {{"WIDTH", width},
                                  {"VECTORS", width == 16 ? 4 : 2},
                                  {"BLOCK_M", 12},
                                  {"BLOCK_N", 64},
                                  {"BLOCK_K", 10}};
    Gemm gemm(device.context, device.device, {DeviceKind::cpu, parameters});
    check_property(25, [&] { check_blas(device, gemm, any_problem(90), 1); });
  }
}

TEST_CASE("the CPU kernel packs transposed operands for any height of tile") {
  const TestDevice device;
  for (const int64_t rows : {3, 4, 7}) {
    Gemm gemm(device.context, device.device, {DeviceKind::cpu, {{"ROWS", rows}, {"VECTORS", 1}}});
    check_property(10, [&] {
      const Shape shape{pick(60, 200), pick(3, 50), pick(1, 60)};
      check_blas(device, gemm, {.shape = shape, .transpose_a = true, .transpose_b = true}, 1);
    });
  }
}

TEST_CASE("the CPU kernels share deep products among threads, and repeat their sums exactly") {
  const TestDevice device;
  Gemm gemm(device.context, device.device, {.kernel = DeviceKind::cpu});
  if (device.info.kind != DeviceKind::cpu) return say_skipped("split-K by a CPU's threads");
  if (device.info.compute_units > 1)
    CHECK_THAT(gemm.settings(plain_problem({6, 20, 20000})), Has("with K in"));
  check_property(20, [&] {
    const Shape shape{pick(1, 13), pick(1, 70), pick(5000, 9000), pick(1, 2)};
    check_blas(device, gemm, in_any_layout(shape), 1);
  });
  const Shape shape{30, 70, 20000};
  const std::vector<float> a = generated(shape, kA);
  const std::vector<float> b = generated(shape, kB);
  const std::vector<float> first = device.multiply(gemm, shape, a, b);
  for (int call = 0; call < 20; call++) CHECK((device.multiply(gemm, shape, a, b) == first));
}

TEST_CASE("a call of the CPU kernel does not wait for any number of calls that are held up") {
  const TestDevice device;
  Gemm gemm(device.context, device.device, {.kernel = DeviceKind::cpu});
  const std::vector<float> ones(400, 1);
  const auto enqueue_behind = [&](const Events& events) {
    cl::Event done;
    gemm.enqueue(device.queue, plain_problem({20, 20, 20}), device.upload(ones),
                 device.upload(ones), device.upload(ones), events, &done);
    return done;
  };
  cl::UserEvent gate(device.context);
  Events calls;
  for (int call = 0; call < 10; call++) calls.push_back(enqueue_behind({gate}));
  const cl::Event free = calls.emplace_back(enqueue_behind({}));
  device.queue.flush();
  // Other drivers may keep a queue in order though they need not.
  if (is_pocl_cpu(device.info))
    CHECK(comes_true(
        [&] { return free.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE; }));
  gate.setStatus(CL_COMPLETE);
  CHECK_NOTHROW(cl::Event::waitForEvents(calls));
}

TEST_CASE("a bad problem is refused before anything runs") {
  const TestDevice device;
  Gemm gemm(device.context, device.device);
  const cl::Buffer buffer = device.upload(std::vector<float>(100));
  const auto enqueue = [&](const Problem& problem) {
    gemm.enqueue(device.queue, problem, buffer, buffer, buffer);
  };
  CHECK_THROWS_WITH(enqueue(plain_problem({10, 11, 2})),
                    Has("the buffer of C holds 100 floats, and must hold 110"));
  Problem problem = plain_problem({4, 4, 4});
  problem.b.leading = 3;
  CHECK_THROWS_WITH(enqueue(problem), Has("leading dimension of B"));
  CHECK_THROWS_AS(enqueue(plain_problem({-1, 4, 4})), InputError);
  CHECK_THROWS_WITH(Gemm(device.context, device.device, {DeviceKind::gpu, {{"TILE_M", 20}}})
                        .settings(plain_problem({1, 1, 1})),
                    Has("constraint"));
}

TEST_CASE("a batch is refused just where two of its results share an element") {
  const TestDevice device;
  const cl::Buffer buffer = device.upload(std::vector<float>(1000));
  const cl::Buffer input = device.upload(std::vector<float>(1000));
  check_property(2000, [&] {
    Problem problem = plain_problem({pick(1, 4), pick(1, 4), 1, pick(1, 5)});
    const auto [m, n, k, batch] = problem.shape;
    problem.c = {0, n + pick(0, 12), pick(0, 30)};
    std::set<int64_t> places;
    for (int64_t i = 0; i < batch * m * n; i++)
      places.insert(i / n / m * problem.c.batch + i / n % m * problem.c.leading + i % n);
    if (std::ssize(places) == batch * m * n) {
      check_arguments(problem, device.context, {input, input, buffer});
    } else {
      RC_ASSERT_THROWS_AS(check_arguments(problem, device.context, {input, input, buffer}),
                          OperandError);
    }
  });
}

TEST_CASE("a product is refused just where C shares an element with an input") {
  const TestDevice device;
  const std::vector<float> memory(1000);
  const cl::Buffer buffer = device.upload(memory);
  check_property(2000, [&] {
    Problem problem = plain_problem({pick(1, 4), pick(1, 4), pick(1, 4)});
    for (Strides* strides : {&problem.a, &problem.b, &problem.c})
      *strides = {pick(0, 40), strides->leading + pick(0, 9)};
    const auto places = [&](Matrix matrix) {
      std::set<int64_t> found;
      const Strides& strides = problem.strides(matrix);
      const int64_t length = problem.line_length(matrix);
      for (int64_t i = 0; i < problem.lines(matrix) * length; i++)
        found.insert(strides.offset + i / length * strides.leading + i % length);
      return found;
    };
    const bool shares = std::ranges::any_of(places(kC), [&](int64_t place) {
      return places(kA).contains(place) || places(kB).contains(place);
    });
    const auto on_device = [&] {
      check_arguments(problem, device.context, {buffer, buffer, buffer});
    };
    const auto on_host = [&] {
      check_arguments(problem, {memory.data(), memory.data(), memory.data()});
    };
    if (shares) {
      RC_ASSERT_THROWS_AS(on_device(), OperandError);
      RC_ASSERT_THROWS_AS(on_host(), OperandError);
    } else {
      on_device();
      on_host();
    }
  });
}
