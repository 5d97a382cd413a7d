#include "gemm/gemm.h"

#include <cmath>
#include <set>

#include "core/arithmetic.h"
#include "core/error.h"
#include "device/discovery.h"
#include "device/nvidia.h"
#include "model/default_parameters.h"
#include "support/property.h"
#include "verify/data.h"

using namespace sgemm;

namespace {

struct Device {
  static cl::Device first() {
    expose_nvidia_driver();
    return all_devices().at(0);
  }

  cl::Buffer upload(std::vector<float>& values) const {
    return {context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  cl::Device device = first();
  cl::Context context{device};
  cl::CommandQueue queue{context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
};

// A matrix of small integers with NaN in every gap, so that a stray read spoils the result.
struct Stored {
  Stored(const Shape& shape, Matrix matrix, bool rowwise, int64_t multiple) : by_rows(rowwise) {
    const int64_t rows = shape.rows(matrix);
    const int64_t columns = shape.columns(matrix);
    strides.offset = multiple * pick(0, 3);
    strides.leading =
        round_up(std::max<int64_t>(1, by_rows ? columns : rows) + pick(0, 2), multiple);
    strides.batch = strides.leading * (by_rows ? rows : columns) + multiple * pick(0, 1);
    values.assign(strides.offset + shape.batch * strides.batch + 1, NAN);
    std::vector<float> dense(shape.elements(matrix));
    generate(dense, DataKind::integers, 7, matrix, 1);
    for (int64_t i = 0; i < std::ssize(dense); i++)
      at(i / columns / rows, i / columns % rows, i % columns) = dense[i];
  }

  float& at(int64_t product, int64_t i, int64_t j) {
    return values[strides.offset + product * strides.batch +
                  (by_rows ? i * strides.leading + j : j * strides.leading + i)];
  }

  bool by_rows;
  Strides strides;
  std::vector<float> values;
};

// Draws alpha, beta, the strides and the data, and demands the exact result.
void check_blas(const Device& device, Gemm& gemm, Problem problem, int64_t multiple) {
  const Shape& shape = problem.shape;
  const bool row_major = problem.layout == Layout::row_major;
  Stored a(shape, kA, row_major != problem.transpose_a, multiple);
  Stored b(shape, kB, row_major != problem.transpose_b, multiple);
  Stored c(shape, kC, row_major, multiple);
  problem.a = a.strides;
  problem.b = b.strides;
  problem.c = c.strides;
  problem.alpha = float(pick(-2, 5)) / 2;
  problem.beta = float(pick(-1, 1) * 2);

  Stored expected = c;
  for (int64_t index = 0; index < shape.elements(kC); index++) {
    const int64_t p = index / shape.n / shape.m;
    const int64_t i = index / shape.n % shape.m;
    const int64_t j = index % shape.n;
    float sum = 0;
    for (int64_t k = 0; k < shape.k; k++) sum += a.at(p, i, k) * b.at(p, k, j);
    expected.at(p, i, j) = problem.alpha * sum + problem.beta * c.at(p, i, j);
    if (problem.beta == 0) c.at(p, i, j) = NAN;
  }
  if (problem.alpha == 0) std::fill(a.values.begin(), a.values.end(), NAN);

  const cl::Buffer result = device.upload(c.values);
  const Events done = {gemm.enqueue(device.queue, problem, device.upload(a.values),
                                    device.upload(b.values), result)};
  device.queue.enqueueReadBuffer(result, CL_TRUE, 0, c.values.size() * sizeof(float),
                                 c.values.data(), &done);
  for (size_t i = 0; i < c.values.size(); i++) {
    if (c.values[i] != expected.values[i])
      RC_ASSERT(std::isnan(c.values[i]) && std::isnan(expected.values[i]));
  }
}

Problem any_problem(int64_t most) {
  const auto size = [&] { return pick(0, 3) == 0 ? pick(0, 4) : pick(1, most); };
  return {.shape = {size(), size(), size(), pick(1, 3)},
          .layout = pick(0, 1) == 0 ? Layout::row_major : Layout::column_major,
          .transpose_a = pick(0, 1) == 0,
          .transpose_b = pick(0, 1) == 0};
}

}  // namespace

TEST_CASE("the CPU kernel solves any BLAS problem") {
  const Device device;
  Gemm gemm(device.context, device.device, {.kernel = DeviceKind::cpu});
  check_property(100, [&] { check_blas(device, gemm, any_problem(70), 1); });
  check_property(3, [&] {
    check_blas(device, gemm, {.shape = {pick(257, 400), pick(257, 300), 9}}, 1);
  });
}

TEST_CASE("the CPU kernel is right at each vector width, in many blocks and layers") {
  const Device device;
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

TEST_CASE("the GPU kernel solves any BLAS problem") {
  const Device device;
  const Variables smallest = {{"TILE_M", 32}, {"TILE_N", 32}, {"TILE_K", 8}, {"ITEM_M", 4},
                              {"ITEM_N", 4},  {"BAND", 2},    {"LEAD", 0}};
  Gemm gemm(device.context, device.device, {DeviceKind::gpu, smallest});
  check_property(80, [&] {
    Problem problem = any_problem(100);
    const int64_t multiple = pick(0, 1) == 0 ? 1 : 4;
    problem.shape.m = round_up(problem.shape.m, multiple);
    problem.shape.n = round_up(problem.shape.n, multiple);
    check_blas(device, gemm, problem, multiple);
  });
}

TEST_CASE("the GPU kernel is right with each tiling that it chooses") {
  const Device device;
  const DeviceInfo h100{
      .platform = "NVIDIA", .compute_units = 132, .max_group_items = 1024, .local_bytes = 49152};
  std::set<Variables> tilings;
  for (int64_t size = 64; size <= 8192; size += 64)
    tilings.insert(gpu_parameters(h100, {size, size, size}));
  CHECK(tilings.size() == 5);
  for (const Variables& tiling : tilings) {
    Gemm gemm(device.context, device.device, {DeviceKind::gpu, tiling});
    check_property(3, [&] {
      check_blas(device, gemm, {.shape = {pick(120, 140), 4 * pick(60, 70), pick(1, 40)}}, 4);
    });
  }
}

TEST_CASE("a bad problem is refused before anything runs") {
  const Device device;
  Gemm gemm(device.context, device.device);
  std::vector<float> values(100);
  const cl::Buffer buffer = device.upload(values);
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
                        .parameters({1, 1, 1}),
                    Has("constraint"));
}
