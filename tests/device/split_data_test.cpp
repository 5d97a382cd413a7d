// The accuracy of `split` on hard data, and the routes that it takes.

#include <bit>
#include <cstring>
#include <functional>
#include <random>

#include "core/format.h"
#include "device/splitting.h"

using namespace sgemm;

namespace {

// Element `k` of a row of A or a column of B.
using Source = std::function<double(int64_t line, int64_t k)>;

struct Data {
  std::string name;
  Source a;
  Source b;
  std::string route;  // empty where it may go either way
};

class Draws {
 public:
  double uniform() { return std::uniform_real_distribution(-1.0, 1.0)(engine_); }
  double normal() { return std::normal_distribution()(engine_); }
  double power(int most) {
    return std::ldexp(1, std::uniform_int_distribution(-most, most)(engine_));
  }

 private:
  std::mt19937_64 engine_{2026};  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests are seeded
};

std::vector<float> matrix_from(const Source& source, const Shape& shape, Matrix matrix) {
  std::vector<float> values(shape.elements(matrix));
  const int64_t columns = shape.columns(matrix);
  for (int64_t i = 0; i < std::ssize(values); i++)
    values[i] =
        float(matrix == kA ? source(i / columns, i % columns) : source(i % columns, i / columns));
  return values;
}

// The largest error of an element, in units of u times its sum of |a||b|.
double worst_error(const Shape& shape, const std::vector<float>& a, const std::vector<float>& b,
                   const std::vector<float>& c) {
  double worst = 0;
  for (int64_t index = 0; index < std::ssize(c); index++) {
    const float* row = &a[index / shape.n * shape.k];
    const float* column = &b[index % shape.n];
    double exact = 0;
    double magnitude = 0;
    for (int64_t k = 0; k < shape.k; k++) {
      const double term = double(row[k]) * column[k * shape.n];
      exact += term;
      magnitude += term < 0 ? -term : term;
    }
    const double error = c[index] == exact ? 0 : std::abs(c[index] - exact) / magnitude * 0x1p24;
    if (std::isnan(error)) return INFINITY;
    worst = std::max(worst, error);
  }
  return worst;
}

// Demands the bound of docs/split.md on the tensor cores, and that of `fast` elsewhere.
void check_data(const TestDevice& device, Gemm& gemm, const Shape& shape, const Data& data) {
  const std::vector<float> a = matrix_from(data.a, shape, kA);
  const std::vector<float> b = matrix_from(data.b, shape, kB);
  const double error = worst_error(shape, a, b, device.multiply(gemm, shape, a, b));
  const std::string route = gemm.last_route().name();
  const auto k = double(shape.k);
  INFO(formatted("{} at {}: route {}, error {:.2f}u; {}", data.name, to_string(shape), route, error,
                 gemm.settings(shape)));
  CHECK(error <= (route == "fp16x3" ? 14 + std::min(k, 64.0) + k / 32 : k + 16));
  if (!data.route.empty()) CHECK(route == data.route);
}

std::vector<Data> hard_data(Draws& draw, int64_t depth) {
  const Source uniform = [&](int64_t, int64_t) { return draw.uniform(); };
  const Source normal = [&](int64_t, int64_t) { return draw.normal(); };
  const Source positive = [&](int64_t, int64_t) { return 1.5 + draw.uniform() / 2; };
  const Source sparse = [&](int64_t, int64_t) {
    return draw.uniform() > 0.96 ? 2 + draw.uniform() : 0;
  };
  const auto spread = [&](int most) -> Source {
    return [&draw, most](int64_t, int64_t) { return draw.uniform() * draw.power(most); };
  };
  const auto scaled_lines = [&](int most) -> Source {
    return [&draw, most](int64_t line, int64_t) {
      return std::ldexp(draw.normal(), int(line % 3 - 1) * most);
    };
  };
  const auto scaled_depth = [&](int64_t at, int exponent) -> Source {
    return [&draw, at, exponent](int64_t, int64_t k) {
      return std::ldexp(1.5 + draw.uniform() / 2, k == at ? exponent : 0);
    };
  };
  const auto permutation = [depth](int64_t step) -> Source {
    return [=](int64_t line, int64_t k) { return line * step % depth == k ? 1 : 0; };
  };
  const auto one_depth = [&](int64_t at) -> Source {
    return [&draw, at](int64_t, int64_t k) { return k == at ? 1.5 + draw.uniform() / 2 : 0; };
  };
  // Pairs of terms that cancel in all but their last bits.
  const Source repeating = [](int64_t line, int64_t k) {
    return 1.5 + std::sin(line + k - k % 2) / 2;
  };
  const Source opposed = [&](int64_t line, int64_t k) {
    return (k % 2 == 0 ? 1 : -1) * (2 + std::cos(line + k - k % 2)) * (1 + draw.uniform() * 1e-6);
  };
  // The parts lose most just above a power of two, with a low part that is large and must round.
  const Source awkward = [](int64_t, int64_t) { return 1 + 0x1p-11 - 0x1p-23 * 3; };
  const Source faint = [](int64_t line, int64_t k) { return k == line ? 0x1p-49 : 0x1.002p-65; };
  // Tensor cores align terms to the largest, and drop the bits that fall off.
  const auto dwarfed = [](int binades) -> Source {
    return [=](int64_t, int64_t k) { return k == 0 ? 1 : std::ldexp(0.999, -binades); };
  };
  return {{"uniform", uniform, uniform, "fp16x3"},
          {"normal", normal, normal, "fp16x3"},
          {"positive", positive, positive, "fp16x3"},
          {"half zeros", [&](int64_t, int64_t) { return std::max(draw.normal(), 0.0); }, normal,
           "fp16x3"},
          {"sparse", sparse, sparse, "fp16x3"},
          {"zero", [](int64_t, int64_t) { return 0; }, uniform, "fp16x3"},
          {"cancelling", repeating, opposed, "fp16x3"},
          {"awkward", awkward, awkward, "fp16x3"},
          {"identity", positive, permutation(1), "fp16x3"},
          {"permutation", permutation(7), positive, "fp16x3"},
          {"lines scaled by 2^35", scaled_lines(35), scaled_lines(35), "fp16x3"},
          {"lines scaled by 2^55", scaled_lines(55), scaled_lines(55), "fp32"},
          {"exponents over 2^8", spread(8), spread(8), ""},
          {"exponents over 2^12", spread(12), normal, ""},
          {"exponents over 2^60", spread(60), spread(60), depth > 2 ? "fp32" : ""},
          {"huge against tiny", scaled_depth(1, 40), scaled_depth(1, -40), depth > 1 ? "fp32" : ""},
          {"the least that FP16 holds", scaled_depth(0, -16), one_depth(0), "fp16x3"},
          {"one term above the rest", dwarfed(12), dwarfed(12), "fp16x3"},
          {"one term further above", dwarfed(12), dwarfed(13), "fp16x3"},
          {"subnormal products", faint, faint, "fp32"},
          {"a little less", scaled_depth(0, -17), one_depth(0), depth > 1 ? "fp32" : ""},
          {"a tiny element among many", scaled_depth(0, -50), positive, depth > 8 ? "fp16x3" : ""}};
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): std::function frees it

}  // namespace

TEST_CASE("split keeps its bound on hard data, and ordinary data on the tensor cores") {
  const TestDevice device;
  Draws draw;
  for (const GemmOptions& options : split_engines(device)) {
    Gemm gemm(device.context, device.device, options);
    const int64_t size = options.emulate_tensor_cores ? 5 : 133;
    for (const int64_t k : {1, 2, 3, 9, 17, 63, 65, 129, 1001}) {
      for (const Data& data : hard_data(draw, k))
        check_data(device, gemm, {size + 6, size, k}, data);
    }
    for (const int64_t k : {8191, 65536}) {
      for (const Data& data : hard_data(draw, k)) check_data(device, gemm, {5, 5, k}, data);
    }
  }
}

TEST_CASE("for Inf, NaN, subnormals and overflow, split gives the bits that fast gives") {
  const TestDevice device;
  for (const GemmOptions& options : split_engines(device)) {
    Gemm split(device.context, device.device, options);
    Gemm fast(device.context, device.device, {DeviceKind::gpu, options.parameters});
    for (const Shape& shape : {Shape{37, 21, 45}, Shape{5, 7, 9001}, Shape{1, 99, 99}}) {
      for (const auto& [value, reason] : {std::pair{INFINITY, "infinite"},
                                          {NAN, "NaN"},
                                          {-1e-40F, "subnormal"},
                                          {3e38F, "ends of FP32's range"}}) {
        for (const Matrix matrix : {kA, kB}) {
          std::array inputs = {generated(shape, kA), generated(shape, kB)};
          inputs[matrix].back() = value;
          const std::vector<float> expected = device.multiply(fast, shape, inputs[0], inputs[1]);
          const std::vector<float> c = device.multiply(split, shape, inputs[0], inputs[1]);
          CHECK(std::memcmp(c.data(), expected.data(), c.size() * sizeof(float)) == 0);
          CHECK_THAT(split.last_route().reason(), Has(reason));
        }
      }
      device.multiply(split, shape, generated(shape, kA), generated(shape, kB));
      CHECK(split.last_route().name() == "fp16x3");
    }
  }
}

TEST_CASE("each panel takes its own route, and C is scaled once") {
  const TestDevice device;
  for (GemmOptions options : split_engines(device)) {
    options.packing_bytes = 60000;
    Gemm gemm(device.context, device.device, options);
    Problem problem = plain_problem({21, 21, 501});
    problem.beta = 2;
    std::vector<float> a(problem.shape.elements(kA), 1);
    a[300] = 1e-40F;
    const std::vector<float> c = device.multiply(gemm, problem, a, std::vector<float>(a.size(), 1),
                                                 std::vector<float>(size_t{21} * 21, 10));
    CHECK((c.front() == 520 && c.back() == 521));
    CHECK(gemm.last_route().name() == "mixed");
  }
}
