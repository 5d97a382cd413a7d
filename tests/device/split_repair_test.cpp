// The certificate of `split`, and the repair of what it does not pass.

#include <cstring>
#include <random>
#include <set>

#include "device/splitting.h"

using namespace sgemm;

namespace {

using Values = std::vector<float>;

bool have_same_bits(const Values& x, const Values& y) {
  return std::memcmp(x.data(), y.data(), x.size() * sizeof(float)) == 0;
}

// Without tensor cores, each other alignment is one more compile.
Shape any_small_shape() {
  return {pick(1, 70), 2 * pick(1, 35) + 1, 2 * pick(0, 200) + 1, pick(1, 2)};
}

// Whole tiles, and tiles whose depth is shared.
std::vector<GemmOptions> engines_by_strategy(const TestDevice& device) {
  std::vector<GemmOptions> engines = split_engines(device, {{"STRATEGY", 1}});
  const int64_t shares = ceil_div(40, device.info.compute_units);
  for (const GemmOptions& options : split_engines(device, {{"STRATEGY", 2}, {"SHARES", shares}}))
    engines.push_back(options);
  return engines;
}

// Each element is zero, or lies anywhere in the `binades` below 2^top.
Values spread_values(int64_t count, std::mt19937& random) {
  const auto binades = int(pick(0, 70));
  const auto top = int(pick(-70, 50));
  const int64_t percent_kept = std::array{100, 100, 50, 5, 1}[pick(0, 4)];
  Values values(count);
  for (float& value : values) {
    const float fraction = std::uniform_real_distribution<float>(-1, 1)(random);
    const int exponent = top - int(random() % (binades + 1));
    value = int64_t(random() % 100) < percent_kept ? std::ldexp(fraction, exponent) : 0;
  }
  return values;
}

// Demands 2 * A * B + 3 * C: within the bound, or else the same infinity or NaN as FP64 has.
void check_update(const TestDevice& device, Gemm& gemm, const Shape& shape, const Values& a,
                  const Values& b) {
  Problem problem = plain_problem(shape);
  problem.alpha = 2;
  problem.beta = 3;
  const Values before = generated(shape, kC, DataKind::integers);
  const Values c = device.multiply(gemm, problem, a, b, before);
  for (int64_t index = 0; index < std::ssize(c); index++) {
    const Exact exact(shape, a, b, index);
    const double expected = 2 * exact.value + 3 * before[index];
    const double bound = 0x1p-24 * (double(shape.k + 18) * 2 * exact.magnitude + 18);
    if (std::isfinite(expected) ? std::abs(c[index] - expected) <= bound
        : std::isnan(expected)  ? std::isnan(c[index])
                                : c[index] == expected)
      continue;
    RC_FAIL(element_name(shape, kC, index) + " is " + std::to_string(c[index]) + ", not " +
            std::to_string(expected));
  }
  RC_ASSERT(have_same_bits(c, device.multiply(gemm, problem, a, b, before)));
}

// Flags that an earlier call left behind would show here.
void check_nothing_is_repaired(const TestDevice& device, Gemm& gemm, const Shape& shape) {
  check_update(device, gemm, shape, generated(shape, kA, DataKind::integers),
               generated(shape, kB, DataKind::integers));
  RC_ASSERT(gemm.last_route().name() == "fp16x3" && gemm.last_route().repaired == 0.0);
}

}  // namespace

TEST_CASE("on any spread of exponents and zeros, each element is within the bound") {
  const TestDevice device;
  for (const GemmOptions& options : engines_by_strategy(device)) {
    Gemm gemm(device.context, device.device, options);
    int repaired_in_part = 0;
    check_property(60, [&] {
      const Shape shape = any_small_shape();
      std::mt19937 random(pick(0, 1 << 30));
      const Values a = spread_values(shape.elements(kA), random);
      const Values b = spread_values(shape.elements(kB), random);
      const Values c = device.multiply(gemm, shape, a, b);
      RC_ASSERT(worst_error(shape, a, b, c) <= double(shape.k + 16));
      const double repaired = gemm.last_route().repaired.value();
      repaired_in_part += int{repaired > 0 && repaired < 1};
      RC_ASSERT(have_same_bits(c, device.multiply(gemm, shape, a, b)));
    });
    CHECK(repaired_in_part >= 10);
  }
}

TEST_CASE("Inf, NaN and subnormals cost no more than their own rows and columns") {
  const TestDevice device;
  for (const GemmOptions& options : engines_by_strategy(device)) {
    Gemm gemm(device.context, device.device, options);
    check_property(25, [&] {
      const Shape shape = any_small_shape();
      Values a = generated(shape, kA, DataKind::integers);
      Values b = generated(shape, kB, DataKind::integers);
      std::set<int64_t> reached;
      std::set<int64_t> not_finite;
      // A few are repaired patch by patch, and many in tiles.
      for (int64_t left = pick(0, 1) == 0 ? 1 : pick(2, 30); left > 0; left--) {
        const float value = std::array{INFINITY, -INFINITY, NAN, 1e-40F, 1e30F}[pick(0, 4)];
        const bool in_a = pick(0, 1) == 0;
        // One depth in two is A's, so that no two large values overflow.
        const int64_t k = 2 * pick(0, shape.k / 2) + int64_t{!in_a};
        if (k == shape.k) continue;
        const int64_t product = pick(0, shape.batch - 1);
        const int64_t line = pick(0, (in_a ? shape.m : shape.n) - 1);
        (in_a ? a[(product * shape.m + line) * shape.k + k]
              : b[(product * shape.k + k) * shape.n + line]) = value;
        for (int64_t i = 0; i < (in_a ? shape.n : shape.m); i++)
          reached.insert((product * shape.m + (in_a ? line : i)) * shape.n + (in_a ? i : line));
      }
      for (const int64_t index : reached) {
        if (!std::isfinite(Exact(shape, a, b, index).value)) not_finite.insert(index);
      }
      check_update(device, gemm, shape, a, b);
      const Route route = gemm.last_route();
      const auto repaired =
          size_t(std::lround(route.repaired.value() * double(shape.elements(kC))));
      RC_ASSERT(repaired >= not_finite.size());
      RC_ASSERT(repaired <= reached.size() || route.name() == "fp32");
      check_nothing_is_repaired(device, gemm, shape);
    });
  }
}

TEST_CASE("one hard row or column of a large product is repaired, and no more") {
  const TestDevice device;
  const Shape shape{261, 523, 69};
  for (const GemmOptions& options : split_engines(device)) {
    Gemm gemm(device.context, device.device, options);
    check_property(1, [&] {
      Values a = generated(shape, kA, DataKind::integers);
      Values b = generated(shape, kB, DataKind::integers);
      a.back() = INFINITY;
      b[shape.n + 8] = NAN;
      check_update(device, gemm, shape, a, b);
      RC_ASSERT(gemm.last_route().repaired ==
                double(shape.m + shape.n - 1) / double(shape.m * shape.n));
      check_nothing_is_repaired(device, gemm, shape);
    });
  }
}

TEST_CASE("a sum that has merely cancelled is not repaired, and one of lossy elements is") {
  const TestDevice device;
  const Shape shape{1, 3, 201};
  Values a(shape.k, 1);
  a[1] = -1;
  a[2] = 0x1.555556p-30F;
  Values b(shape.elements(kB), 0);
  b[0] = b[shape.n] = 1;
  b[2 * shape.n + 1] = 1;
  b[2] = 1;
  for (const GemmOptions& options : split_engines(device)) {
    Gemm gemm(device.context, device.device, options);
    CHECK(device.multiply(gemm, shape, a, b) == Values{0, a[2], 1});
    CHECK(gemm.last_route().repaired == 1.0 / 3);
  }
}

TEST_CASE("a hopeless call goes straight to FP32, and says why") {
  const TestDevice device;
  const Shape shape{16 * device.info.compute_units + 3, 35, 67};
  for (const GemmOptions& options : engines_by_strategy(device)) {
    if (options.parameters.at("PACKED") != 2) continue;
    Gemm gemm(device.context, device.device, options);
    const auto check = [&](float a_factor, float b_factor, int64_t every, const char* reason) {
      check_property(1, [&] {
        Values a = generated(shape, kA);
        Values b = generated(shape, kB);
        for (int64_t k = 0; k < shape.k; k += every) {
          for (int64_t i = 0; i < shape.m; i++) a[i * shape.k + k] *= a_factor;
          for (int64_t j = 0; j < shape.n; j++) b[k * shape.n + j] *= b_factor;
        }
        check_update(device, gemm, shape, a, b);
        const Route route = gemm.last_route();
        RC_ASSERT(route.name() == "fp32" && route.repaired == 1.0);
        RC_ASSERT(route.reason().find(reason) != std::string::npos);
        check_nothing_is_repaired(device, gemm, shape);
      });
    };
    check(NAN, 1, 50, "NaN");
    check(1e-40F, 1e20F, 1, "subnormal");
    check(0x1p120F, 0x1p-70F, 1, "ends of FP32's range");
    check(0x1p40F, 0x1p-40F, 50, "more than FP16's range");
  }
}

TEST_CASE("each panel is repaired by itself, and C is scaled once") {
  const TestDevice device;
  const Shape shape{21, 21, 501};
  for (GemmOptions options : split_engines(device)) {
    if (options.parameters.at("PACKED") != 2) continue;
    options.packing_bytes = 70000;
    Gemm gemm(device.context, device.device, options);
    CHECK_THAT(gemm.settings(plain_problem(shape)), Has("in panels"));
    Values a = generated(shape, kA);
    a[300] = INFINITY;
    check_property(1, [&] { check_update(device, gemm, shape, a, generated(shape, kB)); });
    const double repaired = gemm.last_route().repaired.value();
    CHECK((repaired > 0 && repaired < 1.0 / 21));
  }
}
