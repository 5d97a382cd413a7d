#include "harness/trial/diagnosis.h"

#include <functional>

#include "base/strings.h"
#include "harness/races/oclgrind_log.h"
#include "harness/verify/poison.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

// A kernel on the host. Its buffers give NaN past their ends, and drop what is stored there.
struct FaultyProduct {
  static constexpr int64_t kM = 48;
  static constexpr int64_t kN = 80;
  static constexpr int64_t kK = 32;
  using Index = std::function<int64_t(int64_t i, int64_t j, int64_t k)>;

  Index into_a = [](int64_t i, int64_t, int64_t k) { return i * kK + k; };
  Index into_b = [](int64_t, int64_t j, int64_t k) { return k * kN + j; };
  Index into_c = [](int64_t i, int64_t j, int64_t) { return i * kN + j; };
  int64_t terms = kK;
  int64_t reset_every = 1;  // columns

  Pattern pattern() const {
    const Shape shape{kM, kN, kK};
    std::vector<float> a(shape.elements(kA));
    std::vector<float> b(shape.elements(kB));
    std::vector<float> c(shape.elements(kC), kFinitePoison);
    generate(a, DataKind::integers, 1, kA, shape);
    generate(b, DataKind::integers, 1, kB, shape);
    const auto read = [](const std::vector<float>& from, int64_t at) {
      return at < std::ssize(from) ? from[at] : kRedZoneFiller;
    };
    float sum = 0;
    for (int64_t i = 0; i < kM; i++) {
      for (int64_t j = 0; j < kN; j++) {
        if (j % reset_every == 0) sum = 0;
        for (int64_t k = 0; k < terms; k++)
          sum += read(a, into_a(i, j, k)) * read(b, into_b(i, j, k));
        if (into_c(i, j, 0) < std::ssize(c)) c[into_c(i, j, 0)] = sum;
      }
    }
    return find_pattern({shape, a, b}, {}, c, kFinitePoison);
  }
};

const std::string kTiledKernel = R"(#define T 16
kernel void mm(global float* a, global float* b, global float* c, int m, int n, int k) {
  const int top = get_group_id(1) * T, x = get_local_id(0), y = get_local_id(1);
  const int row = top + y, column = get_global_id(0);
  const int tiles = (k + T - 1) / T;
  float sum = 0;
  for (int t = 0; t < tiles; t++) {
    left[y][x] = a[row * k + t * T + x];
    right[y][x] = b[(t * T + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = 0; p < T; p++) sum += left[y][p] * right[p][x];
  }
  c[row * n + column] = sum;
})";

std::string diagnosis_of(const Pattern& pattern, const std::string& right,
                         const std::string& wrong) {
  Launch launch{.signature = {"mm"}, .arguments = {"A", "B", "C", "M", "N", "K"}};
  for (const char* name : {"a", "b", "c"})
    launch.signature.parameters.push_back({name, "float", AddressSpace::global});
  for (const char* name : {"m", "n", "k"}) launch.signature.parameters.push_back({name, "int"});
  const Candidate candidate{.source = Source::of("k.cl", replaced(kTiledKernel, right, wrong)),
                            .defines = {{"AHEAD", "1"}}};
  return diagnose_pattern(pattern, {48, 80, 32}, candidate, launch).text();
}

}  // namespace

TEST_CASE("each classic mistake leaves its own pattern") {
  using Kind = Pattern::Kind;
  using I = int64_t;
  const std::vector<std::pair<FaultyProduct, Pattern>> faults = {
      {{}, {}},
      {{.into_a = [](I i, I, I k) { return i * 48 + k; }}, {Kind::stride, kA, 48}},
      {{.into_b = [](I, I j, I k) { return k * 32 + j; }}, {Kind::stride, kB, 32}},
      {{.into_c = [](I i, I j, I) { return i * 48 + j; }}, {Kind::stride, kC, 48}},
      {{.into_c = [](I i, I j, I) { return j * 48 + i; }}, {Kind::transposed, kC, 48}},
      {{.into_b = [](I, I j, I k) { return j * 32 + k; }}, {Kind::transposed, kB, 32}},
      {{.into_a = [](I i, I j, I k) { return (j / 8 * 8 + i % 8) * 32 + k; }},
       {Kind::other_block, kA}},
      {{.into_a = [](I i, I, I k) { return (i / 8 * 8 + k % 8) * 32 + k / 8 * 8 + i % 8; }},
       {Kind::transposed_tiles, kA, 8}},
      {{.into_b = [](I, I j, I k) { return k * 80 + j + j / 8 * 8; }},
       {Kind::doubled_offset, kC, 8}},
      {{.into_c = [](I i, I j, I) { return i < 40 ? i * 80 + j : 9999; }},
       {Kind::missing_last_tile, kC, 10}},
      {{.into_c = [](I i, I j, I) { return i % 8 < 4 ? i * 80 + j : 9999; }}, {Kind::holes}},
      {{.terms = 24}, {Kind::missing_terms, kC, 8}},
      {{.reset_every = 4}, {Kind::carried_sum}},
      // No classic mistake, and so no guess.
      {{.into_a = [](I i, I, I k) { return i * 32 + 31 - k; }}, {}}};
  for (size_t i = 0; i < faults.size(); i++) {
    INFO(i);
    const Pattern found = faults[i].first.pattern();
    CHECK(found.kind == faults[i].second.kind);
    CHECK(found.matrix == faults[i].second.matrix);
    CHECK(found.size == faults[i].second.size);
  }
}

TEST_CASE("a mistake is named with its line") {
  using Kind = Pattern::Kind;
  CHECK(diagnosis_of({Kind::stride, kA, 48}, "row * k", "row * m") ==
        "k.cl:8: A wrong stride. The index into A steps by M from one row to the next, but a row "
        "of A has K elements.");
  CHECK_THAT(diagnosis_of({Kind::holes}, "top + y", "top + get_global_id(1)"),
             Has("k.cl:4: An offset is added twice"));
  CHECK_THAT(diagnosis_of({Kind::doubled_offset}, "a[row", "a[(top + row)"),
             Has("k.cl:8: An offset is added twice"));
  CHECK_THAT(diagnosis_of({Kind::transposed, kC, 48}, "row * n + column", "column * m + row"),
             Has("k.cl:13: The result is transposed"));
  CHECK_THAT(diagnosis_of({Kind::missing_terms, kC, 5}, "(k + T - 1)", "k"),
             Has("k.cl:5: The last tile is dropped") && Has("last 5 terms"));
  CHECK_THAT(diagnosis_of({Kind::missing_terms, kC, 16}, "< tiles", "< tiles - 1"),
             Has("k.cl:7: "));
  CHECK_THAT(diagnosis_of({}, "sum = 0", "sum"), Has("k.cl:6: A sum does not start at zero"));
  CHECK_THAT(diagnosis_of({Kind::added_to_c}, "] = sum", "] += sum"),
             Has("k.cl:13: A sum does not"));
}

TEST_CASE("what the text does not bear out gets no line, or no name") {
  CHECK(diagnosis_of({Pattern::Kind::stride, kA, 48}, "mm", "mm").starts_with("A wrong stride"));
  CHECK(diagnosis_of({Pattern::Kind::holes}, "mm", "mm").empty());
  CHECK(diagnosis_of({}, "sum = 0", "sum; clear(&sum)").empty());
  // Host code has no launch of ours, and may have no source.
  CHECK(diagnose_pattern({Pattern::Kind::stride, kB, 32}, {48, 80, 32}, {}, {})
            .text()
            .starts_with("A wrong stride. The index into B steps by K"));
}

TEST_CASE("a divergence is traced to its return, and comes before a stray read") {
  const std::string log =
      "\nInvalid read of size 4 at global memory address 0x1\n\tKernel: mm\n\tAt line 8 of "
      "input.cl:\n"
      "\nWork-group divergence detected (barrier)\n\tKernel:     mm\n\tAt line 10 of input.cl:\n";
  const auto first_with = [&](const std::string& statement) {
    const Source source =
        Source::of("k.cl", replaced(kTiledKernel, "float sum", statement + "float sum"));
    return parse_oclgrind_log(log, source).findings.at(0);
  };
  const Finding finding = first_with("if (row >= m) return;");
  CHECK(finding.cause == Cause::divergence);
  CHECK_THAT(finding.diagnosis.text(), Has("k.cl:6: A return before a barrier"));
  CHECK(!first_with("if (top >= m) return;").diagnosis.found());
}
