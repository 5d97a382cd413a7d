#pragma once

#include "base/files.h"
#include "device/blas.h"

// Every way that the device has to run `split`: with each instruction and each number of packed
// operands, or else with plain OpenCL in the instructions' place.
inline std::vector<sgemm::GemmOptions> split_engines(const TestDevice& device,
                                                     const sgemm::Variables& parameters = {}) {
  using sgemm::Variables;
  std::vector<Variables> ways = {{{"WGMMA", 0}, {"PACKED", 2}}, {{"WGMMA", 0}, {"PACKED", 0}}};
  const bool emulated = !has_tensor_cores(device.info);
  if (emulated) {
    REQUIRE(sgemm::environment_variable("SGEMM_TEST_TENSOR_CORES").empty());
    WARN("The device has no tensor cores, so plain OpenCL stands in for the PTX of split");
    // Each other tiling would be one more compile.
    ways[0].insert({{"WARPGROUPS", 1}, {"COLUMNS", 64}, {"STAGES", 4}, {"TRANSPOSED", 0}});
    ways[1].insert({{"WARPGROUPS", 1}, {"COLUMNS", 32}, {"TRANSPOSED", 1}});
  } else if (may_have_wgmma(device.info)) {
    for (int64_t packed = 0; packed <= 2; packed++)
      ways.push_back({{"WGMMA", 1}, {"PACKED", packed}});
  }
  std::vector<sgemm::GemmOptions> engines;
  for (const Variables& way : ways) {
    Variables all = parameters;
    all.insert(way.begin(), way.end());
    engines.push_back({.parameters = all,
                       .arithmetic = sgemm::Arithmetic::split,
                       .emulate_tensor_cores = emulated});
  }
  return engines;
}

// An element of a row-major A * B in FP64, and the sum of |a||b|.
struct Exact {
  Exact(const sgemm::Shape& shape, const std::vector<float>& a, const std::vector<float>& b,
        int64_t index) {
    const float* row = &a[index / shape.n * shape.k];
    const float* column = &b[index / shape.n / shape.m * shape.k * shape.n + index % shape.n];
    for (int64_t k = 0; k < shape.k; k++) {
      const double term = double(row[k]) * column[k * shape.n];
      value += term;
      magnitude += term < 0 ? -term : term;
    }
  }

  double value = 0;
  double magnitude = 0;
};

// The largest error of an element, in units of u times its sum of |a||b|. That is taken as at least
// FP32's smallest normal number, below which no result keeps all of its bits.
inline double worst_error(const sgemm::Shape& shape, const std::vector<float>& a,
                          const std::vector<float>& b, const std::vector<float>& c) {
  double worst = 0;
  for (int64_t index = 0; index < std::ssize(c); index++) {
    const Exact exact(shape, a, b, index);
    const double error = std::abs(c[index] - exact.value) / (exact.magnitude + 0x1p-126) * 0x1p24;
    if (std::isnan(error)) return INFINITY;
    worst = std::max(worst, error);
  }
  return worst;
}
