// The accuracy of `split` on hard data and on real data.

#include <functional>
#include <random>

#include "base/format.h"
#include "device/splitting.h"

using namespace sgemm;

namespace {

// Element `k` of a row of A or a column of B.
using Source = std::function<double(int64_t line, int64_t k)>;

struct Data {
  std::string name;
  Source a;
  Source b;
  bool is_easy = false;  // it needs no repair, and keeps the bound for data that is not lossy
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

void check_data(const TestDevice& device, Gemm& gemm, const Shape& shape, const Data& data) {
  const std::vector<float> a = matrix_from(data.a, shape, kA);
  const std::vector<float> b = matrix_from(data.b, shape, kB);
  const double error = worst_error(shape, a, b, device.multiply(gemm, shape, a, b));
  const double repaired = gemm.last_route().repaired.value();
  const auto k = double(shape.k);
  INFO(formatted("{} at {}: repaired {:.4f}, error {:.2f}u; {}", data.name, to_string(shape),
                 repaired, error, gemm.settings(plain_problem(shape))));
  CHECK(error <= (data.is_easy ? 14 + std::min(k, 64.0) + k / 32 : k + 16));
  if (data.is_easy) CHECK(repaired < 1e-3);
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
  // Neighbours are near enough to share a scale.
  const auto near_lines = [&](int exponent) -> Source {
    return [&draw, exponent](int64_t line, int64_t) {
      return std::ldexp(1.5 + draw.uniform() / 2, exponent - int(line % 3));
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
  return {
      {"uniform", uniform, uniform, true},
      {"normal", normal, normal, true},
      {"positive", positive, positive, true},
      {"half zeros", [&](int64_t, int64_t) { return std::max(draw.normal(), 0.0); }, normal, true},
      {"sparse", sparse, sparse, true},
      {"zero", [](int64_t, int64_t) { return 0; }, uniform, true},
      {"cancelling", repeating, opposed, true},
      {"awkward", awkward, awkward, true},
      {"identity", positive, permutation(1), true},
      {"permutation", permutation(7), positive, true},
      {"lines scaled by 2^35", scaled_lines(35), scaled_lines(35), true},
      {"lines scaled by 2^55", scaled_lines(55), scaled_lines(55)},
      {"shared scales", near_lines(0), near_lines(0), true},
      {"the least shared scales", near_lines(-85), near_lines(-34), true},
      {"shared scales too small to be multiplied", near_lines(-60), near_lines(-64), true},
      {"the largest shared scales", near_lines(60), near_lines(28), true},
      {"exponents over 2^8", spread(8), spread(8)},
      {"exponents over 2^12", spread(12), normal},
      {"exponents over 2^60", spread(60), spread(60)},
      {"huge against tiny", scaled_depth(1, 40), scaled_depth(1, -40)},
      {"the least that FP16 holds", scaled_depth(0, -16), one_depth(0), true},
      {"one term above the rest", dwarfed(12), dwarfed(12), true},
      {"one term further above", dwarfed(12), dwarfed(13), true},
      {"subnormal products", faint, faint},
      {"a little less", scaled_depth(0, -17), one_depth(0)},
      {"a tiny element among many", scaled_depth(0, -50), positive, true}};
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

TEST_CASE("real data stays on the tensor cores, and little of it is repaired") {
  const TestDevice device;
  for (const GemmOptions& options : split_engines(device)) {
    Gemm gemm(device.context, device.device, options);
    const Shape shape{75, 67, 1025};
    for (auto kind = DataKind::normal; kind <= DataKind::one_hot; kind = DataKind(int(kind) + 1)) {
      INFO(to_string(kind));
      const std::vector<float> a = generated(shape, kA, kind);
      const std::vector<float> b = generated(shape, kB, kind);
      CHECK(worst_error(shape, a, b, device.multiply(gemm, shape, a, b)) <= 64);
      CHECK(gemm.last_route().name() == "fp16x3");
      CHECK(gemm.last_route().repaired < 0.02);
    }
  }
}
