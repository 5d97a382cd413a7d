#include "harness/verify/judge.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "harness/verify/poison.h"
#include "support/property.h"

using namespace sgemm;

namespace {

struct Case {
  Case(const Shape& size, DataKind data, uint64_t seed = 1)
      : shape(size), kind(data), a(size.elements(kA)), b(size.elements(kB)) {
    generate(a, kind, seed, kA, shape);
    generate(b, kind, seed, kB, shape);
  }

  Inputs inputs() const { return {shape, a, b}; }

  // In FP32, over the terms from `first` in steps of `step`.
  std::vector<float> product(int64_t first = 0, int64_t step = 1) const {
    std::vector<float> c(shape.elements(kC));
    for (int64_t i = 0; i < std::ssize(c); i++) {
      const float* row = inputs().a_row(i / shape.n);
      const float* column = inputs().b_matrix(i / shape.n) + i % shape.n;
      for (int64_t k = first; k >= 0 && k < shape.k; k += step)
        c[i] += row[k] * column[k * shape.n];
    }
    return c;
  }

  Verdict verdict(const std::vector<float>& c, float poison = kNanPoison) const {
    return Judge(inputs(), kind, product()).judge(c, poison);
  }

  Shape shape;
  DataKind kind;
  std::vector<float> a;
  std::vector<float> b;
};

const DataKind kKinds[] = {DataKind::uniform, DataKind::positive, DataKind::wide,
                           DataKind::integers};

}  // namespace

TEST_CASE("FP32 in another order always passes") {
  check_property(400, [] {
    const Case test(
        {pick(1, 6), pick(1, 6), pick(0, 1) == 0 ? pick(1, 20) : pick(1, 3000), pick(1, 2)},
        kKinds[pick(0, 3)], pick(0, 1 << 30));
    RC_ASSERT(test.verdict(test.product(test.shape.k - 1, -1)).flaw == "");
  });
}

TEST_CASE("one NaN or infinity anywhere fails") {
  check_property(60, [] {
    const Case test({pick(1, 20), pick(1, 20), pick(1, 50)}, kKinds[pick(0, 3)]);
    std::vector<float> c = test.product();
    const int64_t index = pick(0, std::ssize(c) - 1);
    c[index] = pick(0, 1) == 0 ? NAN : INFINITY;
    const Verdict verdict = test.verdict(c);
    RC_ASSERT(verdict.flaw.starts_with(element_name(test.shape, kC, index)));
    RC_ASSERT(!verdict.error);
  });
}

TEST_CASE("small integers show one dropped term in one element at any K") {
  for (const int64_t k : {1, 100, 2000000}) {
    const Case test({1, 2, k}, DataKind::integers);
    std::vector<float> c = test.product();
    CHECK(test.verdict(c).error == 0.0);
    c[1] -= test.a.back() * test.b.back();
    CHECK_THAT(test.verdict(c).flaw, Has("C[0][1] is") && Has("1 of 2 elements is wrong"));
  }
}

TEST_CASE("inputs cut to TF32 fail even where each element is within its bound") {
  const Case test({8, 8, 16384}, DataKind::uniform);
  Case cut = test;
  for (float& value : cut.a)
    value = std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & 0xFFFFE000);
  CHECK_THAT(test.verdict(cut.product()).flaw, Has("precision was lowered") && !Has("should be"));
}

TEST_CASE("one bad element is not called lowered precision") {
  const Case test({30, 30, 30}, DataKind::uniform);
  std::vector<float> c = test.product();
  c[65] += 0.01F;
  CHECK_THAT(test.verdict(c).flaw, Has("C[2][5]") && !Has("precision"));
}

TEST_CASE("a wrong baseline neither fails a right result nor passes itself") {
  for (const DataKind kind : {DataKind::integers, DataKind::uniform}) {
    const Case test({40, 40, 30}, kind);
    const std::vector<float> wrong = test.product(1);
    const Judge judge(test.inputs(), kind, wrong);
    CHECK(judge.judge(test.product(), kNanPoison).flaw.empty());
    CHECK_FALSE(judge.judge(wrong, kNanPoison).flaw.empty());
  }
}

TEST_CASE("the pattern of the bad elements is named") {
  const Case test({70, 100, 9}, DataKind::integers);
  std::vector<float> c = test.product();
  SECTION("edge tiles") {
    for (int64_t i = 0; i < std::ssize(c); i++) {
      if (i / 100 >= 64 || i % 100 >= 96) c[i] = kFinitePoison;
    }
    CHECK_THAT(test.verdict(c, kFinitePoison).flaw,
               Has("C[0][96]") && Has("856 of 7000 elements are unwritten, all in the edge tiles"));
  }
  SECTION("all") {
    CHECK_THAT(test.verdict(test.product(1)).flaw,
               Has("all 7000 elements are wrong") && !Has("edge"));
  }
  SECTION("added to C") {
    for (float& value : c) value += kFinitePoison;
    CHECK_THAT(test.verdict(c, kFinitePoison).flaw, Has("added to what C held"));
  }
}

TEST_CASE("the error is the Frobenius error against FP64") {
  const DataKind kind = GENERATE(DataKind::uniform, DataKind::positive);
  // The second shape is too large for the exact figure.
  for (const auto& [shape, margin] :
       {std::pair{Shape{20, 30, 200, 2}, 1e-6}, std::pair{Shape{30000, 80, 2}, 0.01}}) {
    const Case test(shape, kind);
    const std::vector<float> c = test.product();
    double squares = 0;
    double norm = 0;
    for (int64_t i = 0; i < std::ssize(c); i++) {
      const double exact = exact_element(test.inputs(), i).value;
      squares += (c[i] - exact) * (c[i] - exact);
      norm += exact * exact;
    }
    CHECK(Judge(test.inputs(), test.kind, c).judge(c, kNanPoison).error.value() ==
          Approx(std::sqrt(squares / norm)).epsilon(margin));
  }
}

TEST_CASE("files may hold zeros and tiny values, but nothing that overflows") {
  Case test({2, 2, 2}, DataKind::file);
  test.a = {0, 0, 1e-30F, 1e-30F};
  test.b = {1e-10F, 1e-10F, 1e-10F, 1e-10F};
  CHECK(test.verdict({0, 0, 0, 0}).flaw.empty());
  test.a[0] = test.b[0] = 1e30F;
  CHECK_THROWS_WITH(test.verdict({0, 0, 0, 0}), Has("C[0][0] could overflow"));
}

TEST_CASE("data is seeded, and lies in its stated range") {
  const Shape shape{100, 1, 100};
  CHECK(Case(shape, DataKind::uniform, 1).a == Case(shape, DataKind::uniform, 1).a);
  CHECK(Case(shape, DataKind::uniform, 1).a != Case(shape, DataKind::uniform, 2).a);
  const auto range = [&](DataKind kind) {
    const std::vector<float> a = Case(shape, kind).a;
    return std::pair{*std::min_element(a.begin(), a.end()), *std::max_element(a.begin(), a.end())};
  };
  CHECK(range(DataKind::uniform).first == Approx(-1).margin(0.01));
  CHECK(range(DataKind::positive).first > 0);
  CHECK(range(DataKind::wide).second == Approx(0x1p21).epsilon(0.05));
  CHECK(range(DataKind::integers) == std::pair{-3.0F, 3.0F});
}

TEST_CASE("a course's tolerance replaces the checks, and the map shows where it fails") {
  const Case problem({200, 100, 30}, DataKind::uniform);
  std::vector<float> c = problem.product();
  const Judge judge(problem.inputs(), problem.kind, c, Tolerance{1e-3, 1e-3});
  for (float& value : c) value += 9e-4F;
  CHECK(judge.judge(c, kNanPoison).flaw.empty());
  CHECK(problem.verdict(c).symptom == Symptom::imprecise);
  c[0] += 0.1F;
  c[5 * 100 + 99] = NAN;
  c.back() = kNanPoison;
  const FlawMap map = judge.judge(c, kNanPoison).map;
  REQUIRE((map.block == 4 && map.rows.size() == 50));
  CHECK(map.rows[0] == "x" + std::string(24, '.'));
  CHECK(map.rows[1] == std::string(24, '.') + "n");
  CHECK(map.rows[49] == std::string(24, '.') + "u");
  CHECK(map.example.empty());
}

TEST_CASE("where nearly every element is wrong, one is worked out") {
  const std::vector<float> a = {1, -2, 3, 1, 2};
  const std::vector<float> b = {2, 0, 1, 0, -1, 0, 3, 0, 1, 1};
  const Judge judge({{1, 2, 5}, a, b}, DataKind::integers, {2, 2});
  CHECK(judge.judge(std::vector<float>{7, 7}, kFinitePoison).map.example ==
        "Row 0 of A is 1, -2, 3, 1, ...\n"
        "Column 0 of B is 2, 1, -1, 3, ...\n"
        "C[0][0] should be 1 * 2 + (-2) * 1 + 3 * (-1) + 1 * 3 + ... = 2 (5 terms)\n"
        "The kernel stored 7");
  CHECK_THAT(judge.judge(std::vector<float>(2, kFinitePoison), kFinitePoison).map.example,
             Has("The kernel stored nothing there"));
}
