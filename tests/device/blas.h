#pragma once

#include <cmath>

#include "base/arithmetic.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "engine/gemm/gemm.h"
#include "harness/verify/data.h"
#include "support/property.h"

// The default device, with a queue that keeps no order by itself if the driver has such queues.
struct TestDevice {
  static cl::Device first() {
    sgemm::expose_nvidia_driver();
    return sgemm::all_devices().at(0);
  }

  cl::Buffer upload(std::vector<float> values) const {
    return {context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  // Returns what becomes of `c`.
  std::vector<float> multiply(sgemm::Gemm& gemm, const sgemm::Problem& problem,
                              const std::vector<float>& a, const std::vector<float>& b,
                              std::vector<float> c) const {
    const cl::Buffer result = upload(c);
    sgemm::Events done(1);
    gemm.enqueue(queue, problem, upload(a), upload(b), result, {}, done.data());
    queue.enqueueReadBuffer(result, CL_TRUE, 0, c.size() * sizeof(float), c.data(), &done);
    return c;
  }

  std::vector<float> multiply(sgemm::Gemm& gemm, const sgemm::Shape& shape,
                              const std::vector<float>& a, const std::vector<float>& b) const {
    return multiply(gemm, plain_problem(shape), a, b,
                    std::vector<float>(shape.elements(sgemm::kC), NAN));
  }

  cl::Device device = first();
  sgemm::DeviceInfo info = sgemm::inspect_device(device);
  cl::Context context{device};
  cl::CommandQueue queue{
      context, device,
      device.getInfo<CL_DEVICE_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
};

inline std::vector<float> generated(const sgemm::Shape& shape, sgemm::Matrix matrix,
                                    sgemm::DataKind kind = sgemm::DataKind::uniform) {
  std::vector<float> values(shape.elements(matrix));
  generate(values, kind, 7, matrix, shape);
  return values;
}

// A matrix of small integers with NaN in every gap, so that a stray read spoils the result.
struct Stored {
  Stored(const sgemm::Shape& shape, sgemm::Matrix matrix, bool rowwise, int64_t multiple)
      : by_rows(rowwise) {
    const int64_t rows = shape.rows(matrix);
    const int64_t columns = shape.columns(matrix);
    strides.offset = multiple == 1 ? 1 + 4 * pick(0, 1) + pick(0, 2) : multiple * pick(0, 3);
    strides.leading =
        sgemm::round_up(std::max<int64_t>(1, by_rows ? columns : rows) + pick(0, 2), multiple);
    strides.batch = strides.leading * (by_rows ? rows : columns) + multiple * pick(0, 1);
    values.assign(strides.offset + shape.batch * strides.batch + 1, NAN);
    const std::vector<float> dense = generated(shape, matrix, sgemm::DataKind::integers);
    for (int64_t i = 0; i < std::ssize(dense); i++)
      at(i / columns / rows, i / columns % rows, i % columns) = dense[i];
  }

  float& at(int64_t product, int64_t i, int64_t j) {
    return values[strides.offset + product * strides.batch +
                  (by_rows ? i * strides.leading + j : j * strides.leading + i)];
  }

  bool by_rows;
  sgemm::Strides strides;
  std::vector<float> values;
};

// Draws alpha, beta, the strides and the data, and demands the exact result. Offsets and strides
// are multiples of `multiple`, or with 1 the matrices are not aligned.
inline void check_blas(const TestDevice& device, sgemm::Gemm& gemm, sgemm::Problem problem,
                       int64_t multiple) {
  using namespace sgemm;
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
    const float* row = &a.at(p, i, 0);
    const float* column = &b.at(p, 0, j);
    const int64_t a_step = a.by_rows ? 1 : a.strides.leading;
    const int64_t b_step = b.by_rows ? b.strides.leading : 1;
    float sum = 0;
    for (int64_t k = 0; k < shape.k; k++) sum += row[k * a_step] * column[k * b_step];
    expected.at(p, i, j) = problem.alpha * sum + problem.beta * c.at(p, i, j);
    if (problem.beta == 0) c.at(p, i, j) = NAN;
  }
  if (problem.alpha == 0) std::fill(a.values.begin(), a.values.end(), NAN);

  const std::vector<float> result = device.multiply(gemm, problem, a.values, b.values, c.values);
  for (size_t i = 0; i < result.size(); i++) {
    if (result[i] != expected.values[i])
      RC_ASSERT(std::isnan(result[i]) && std::isnan(expected.values[i]));
  }
}

inline sgemm::Problem in_any_layout(const sgemm::Shape& shape) {
  return {.shape = shape,
          .layout = pick(0, 1) == 0 ? sgemm::Layout::row_major : sgemm::Layout::column_major,
          .transpose_a = pick(0, 1) == 0,
          .transpose_b = pick(0, 1) == 0};
}

inline sgemm::Problem any_problem(int64_t most) {
  const auto size = [&] { return pick(0, 3) == 0 ? pick(0, 4) : pick(1, most); };
  return in_any_layout({size(), size(), size(), pick(1, 3)});
}

// Of `thin` rows or columns, and large enough for the thin kernels.
inline sgemm::Problem thin_problem(int64_t thin, int64_t multiple) {
  const int64_t wide = multiple * pick(1, pick(0, 1) == 0 ? 20 : 2500 / multiple);
  const int64_t k = 4096 / wide + pick(1, 300);
  const int64_t batch = pick(1, 2);
  return in_any_layout(pick(0, 1) == 0 ? sgemm::Shape{thin, wide, k, batch}
                                       : sgemm::Shape{wide, thin, k, batch});
}

// The tiling of fast/gpu.cl that compiles soonest.
inline sgemm::Variables small_tiling(sgemm::Variables more = {}) {
  more.insert({{"TILE_M", 32}, {"TILE_N", 32}, {"TILE_K", 8}, {"ITEM_M", 4}, {"ITEM_N", 4}});
  return more;
}
