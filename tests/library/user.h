#pragma once

#include <cmath>
#include <cstring>
#include <random>
#include <sgemm/sgemm.hpp>

#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "support/scratch.h"
#include "support/setting.h"
#include "support/testing.h"

// These tests use the library as another program would.

using Floats = std::vector<float>;

// Keeps the user's tunings out, and makes PoCL's device small enough to overfill.
inline const Setting kNoTunings("XDG_DATA_HOME", "/nonexistent");
inline const Setting kSmallDevice("POCL_MEMORY_LIMIT", "1");

// A context and a queue on the default device.
struct User {
  explicit User(cl_command_queue_properties properties = 0) : queue(context, device, properties) {}
  User(const User&) = delete;
  User& operator=(const User&) = delete;
  ~User() { sgemm::release(context()); }

  cl::Buffer upload(Floats values) const {
    return {context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  Floats download(const cl::Buffer& buffer) const {
    Floats values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(float));
    cl::CommandQueue(context, device)
        .enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data());
    return values;
  }

  // Whether twos times threes come out right.
  bool can_multiply(size_t side = 40) const {
    const cl::Buffer a = upload(Floats(side * side, 2));
    const cl::Buffer b = upload(Floats(side * side, 3));
    const cl::Buffer c = upload(Floats(side * side, NAN));
    sgemm::gemm(queue(), {side, side, side, {a()}, {b()}, {c()}}).wait();
    return download(c) == Floats(side * side, 6 * float(side));
  }

  cl::Device device = sgemm::all_devices(sgemm::nvidia_platform()).at(0);
  sgemm::DeviceInfo info = sgemm::inspect_device(device);
  cl::Context context{device};
  cl::CommandQueue queue;
};

inline std::vector<sgemm::Arithmetic> arithmetics_of(const User& user) {
  if (has_tensor_cores(user.info)) return {sgemm::Arithmetic::fp32, sgemm::Arithmetic::split};
  REQUIRE(getenv("SGEMM_TEST_TENSOR_CORES") == nullptr);
  WARN("SKIPPED: the library's split, as this device has no tensor cores");
  return {sgemm::Arithmetic::fp32};
}

// A product with random matrices in the host's memory, and NaN wherever nothing may be read.
class Sample {
 public:
  // Each matrix needs its leading dimension.
  explicit Sample(const sgemm::Product& asked) : product(asked) {
    const bool row_major = product.layout == sgemm::Layout::row_major;
    const bool multiplies = product.alpha != 0;
    a = fill(product.a, product.m, product.k, row_major != product.transpose_a, multiplies);
    b = fill(product.b, product.k, product.n, row_major != product.transpose_b, multiplies);
    c = fill(product.c, product.m, product.n, row_major, product.beta != 0);
  }

  // Each element within FP32's error of FP64, and all else as it was.
  bool is_solved_by(Floats result) const {
    const bool row_major = product.layout == sgemm::Layout::row_major;
    const size_t a_step = row_major != product.transpose_a ? 1 : *product.a.leading;
    const size_t b_step = row_major != product.transpose_b ? *product.b.leading : 1;
    for (size_t index = 0; index < product.batch * product.m * product.n; index++) {
      const size_t p = index / product.n / product.m;
      const size_t i = index / product.n % product.m;
      const size_t j = index % product.n;
      const float* row = a.data() + place(product.a, p, i, 0, row_major != product.transpose_a);
      const float* column = b.data() + place(product.b, p, 0, j, row_major != product.transpose_b);
      const size_t at = place(product.c, p, i, j, row_major);
      double sum = product.beta == 0 ? 0 : double(product.beta) * c[at];
      double size = std::abs(sum);
      for (size_t k = 0; k < product.k && product.alpha != 0; k++) {
        const double term = double(product.alpha) * row[k * a_step] * column[k * b_step];
        sum += term;
        size += term < 0 ? -term : term;
      }
      if (!(std::abs(result[at] - sum) <= double(product.k + 16) * 0x1p-24 * size)) return false;
      result[at] = c[at];
    }
    return std::memcmp(result.data(), c.data(), c.size() * sizeof(float)) == 0;
  }

  bool is_solved_on(const User& user) const {
    const cl::Buffer buffers[] = {user.upload(a), user.upload(b), user.upload(c)};
    sgemm::Product placed = product;
    placed.a.buffer = buffers[0]();
    placed.b.buffer = buffers[1]();
    placed.c.buffer = buffers[2]();
    sgemm::gemm(user.queue(), placed).wait();
    return is_solved_by(user.download(buffers[2]));
  }

  sgemm::Product product;
  Floats a, b, c;

 private:
  static size_t place(const sgemm::Matrix& matrix, size_t p, size_t i, size_t j, bool by_rows) {
    return matrix.offset + p * *matrix.batch_stride +
           (by_rows ? i * *matrix.leading + j : j * *matrix.leading + i);
  }

  Floats fill(sgemm::Matrix& matrix, size_t rows, size_t columns, bool by_rows, bool is_read) {
    constexpr size_t kMargin = 130;
    const size_t span = *matrix.leading * (by_rows ? rows : columns);
    matrix.batch_stride = matrix.batch_stride.value_or(span);
    Floats values(matrix.offset + product.batch * *matrix.batch_stride + span + kMargin, NAN);
    for (size_t index = 0; is_read && index < product.batch * rows * columns; index++) {
      values[place(matrix, index / columns / rows, index / columns % rows, index % columns,
                   by_rows)] = float(random_()) * 0x1p-29f - 2;
    }
    return values;
  }

  std::minstd_rand random_;
};

inline std::string built(const std::string& name) {
  return std::filesystem::path(sgemm_program()).replace_filename(name);
}
