#include "harness/verify/data.h"

#include <numeric>

#include "base/strings.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

constexpr Shape kDataShape{96, 80, 600, 2};

std::vector<float> data_named(const std::string& name, Matrix matrix, uint64_t seed = 1) {
  std::vector<float> values(kDataShape.elements(matrix), NAN);
  generate(values, parse_data_kind(name), seed, matrix, kDataShape);
  return values;
}

double share_of_zeros(const std::vector<float>& values) {
  return double(std::ranges::count(values, 0.0F)) / double(values.size());
}

double root_mean_square(const std::vector<float>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   double(values.size()));
}

}  // namespace

TEST_CASE("every kind of data is finite, and depends on its seed alone") {
  for (const std::string& listed : split(data_kind_names(), ',')) {
    const std::string name(trim(listed));
    INFO(name);
    CHECK(to_string(parse_data_kind(name)) == name);
    for (const Matrix matrix : {kA, kB}) {
      const std::vector<float> values = data_named(name, matrix);
      CHECK(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }));
      CHECK((values == data_named(name, matrix) && values != data_named(name, matrix, 2)));
    }
  }
  CHECK_THROWS_WITH(parse_data_kind("counts"), Has("softmax") && Has("not 'counts'"));
}

TEST_CASE("the kinds of real data have the scales and zeros of their definitions") {
  CHECK(root_mean_square(data_named("normal", kA)) == Approx(1).epsilon(0.01));
  CHECK(root_mean_square(data_named("gelu", kB)) == Approx(0.02).epsilon(0.01));
  CHECK(std::ranges::min(data_named("gelu", kA)) == Approx(-0.16997).epsilon(0.001));
  CHECK(share_of_zeros(data_named("relu", kA)) == Approx(0.5).epsilon(0.02));
  CHECK(share_of_zeros(data_named("masked", kB)) == Approx(0.5).epsilon(0.02));
  CHECK(share_of_zeros(data_named("pruned", kB)) == Approx(0.9).epsilon(0.01));
  CHECK(share_of_zeros(data_named("sparse", kA)) == Approx(0.99).epsilon(0.002));
  CHECK(root_mean_square(data_named("outliers", kA)) == Approx(1000 / std::sqrt(300)).epsilon(0.1));
  CHECK(std::ranges::count(data_named("subnormal", kA), 1e-40F) == 1);
}

TEST_CASE("the kinds with a structure have it in each product of a batch") {
  const auto [m, n, k, batch] = kDataShape;
  const int64_t row = 40;
  const auto row_of = [&, m = m, k = k](const char* name) {
    const std::vector<float> a = data_named(name, kA);
    return std::vector<float>(&a[(m + row) * k], &a[(m + row + 1) * k]);
  };
  for (const char* name : {"softmax", "causal-softmax", "one-hot"}) {
    const std::vector<float> values = row_of(name);
    CHECK(std::accumulate(values.begin(), values.end(), 0.0) == Approx(1));
  }
  CHECK(std::ranges::count(row_of("one-hot"), 0.0F) == k - 1);
  CHECK(std::ranges::count(row_of("causal-softmax"), 0.0F) == k - row - 1);
  CHECK(std::ranges::count(row_of("lower-upper"), 0.0F) == k - row - 1);
  CHECK(std::ranges::count(row_of("upper-upper"), 0.0F) == row);
  CHECK(row_of("gaussian-kernel")[row] == 1);
  const std::vector<float> b = data_named("upper-upper", kB);
  CHECK((b[(k + row) * n + row - 1] == 0 && b[(k + row) * n + row] != 0));
}
