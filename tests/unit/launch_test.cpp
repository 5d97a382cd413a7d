#include "harness/launch/launch.h"

#include "base/embedded.h"
#include "harness/launch/bound_launch.h"
#include "harness/launch/readings.h"
#include "harness/source/clues.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

Parameter pointer(const std::string& name, bool read_only = false) {
  return {name, "float", AddressSpace::global, read_only};
}
Parameter integer(const std::string& name) { return {name, "int"}; }

const Signature kUsual{
    "sgemm", {pointer("A"), pointer("B"), pointer("C"), integer("M"), integer("N"), integer("K")}};
const DeviceInfo kSmallDevice{.max_group_items = 256, .local_bytes = 32768};

}  // namespace

TEST_CASE("the sample manifest of format 1 opens whole") {
  const Manifest manifest = parse_manifest(slurp(fixture("formats/manifest-1.toml")), "m.toml");
  CHECK(manifest == Manifest{"sgemm",
                             {"A", "B", "C", "M", "N", "K"},
                             Layout::row_major,
                             {"B"},
                             {"TILE / ROWS", "TILE"},
                             {"ceil_div(M, TILE) * TILE / ROWS", "ceil_div(N, TILE) * TILE"},
                             {"TILE % ROWS == 0"},
                             {{"TILE", {32, 64, 128}}, {"ROWS", {4, 8, 16, 32}}}});
  CHECK(broken_constraint(manifest, {{"TILE", 48}, {"ROWS", 32}}) == "TILE % ROWS == 0");
  CHECK_FALSE(broken_constraint(manifest, {{"TILE", 64}, {"ROWS", 32}}));
}

TEST_CASE("an exact grid is never rounded up") {
  const Launch launch = on_exact_grid(
      {kUsual, {"A", "B", "C", "M", "N", "K"}, {}, {}, {"ceil_div(N, 4)", "M"}}, {"16", "8"});
  const BoundLaunch bound = bind_launch(launch, {}, {35, 96, 1});
  CHECK(bound.global == std::vector<int64_t>{24, 35});
  CHECK(bound.local == std::vector<int64_t>{8, 1});
  CHECK((nominal_size(launch.local[0]) == 16 && nominal_size("8") == 8 && !nominal_size("T")));
}

TEST_CASE("a manifest's mistake names its line") {
  const auto parse = [](const char* text) { return parse_manifest(text, "m.toml"); };
  CHECK(parse("") == Manifest{});
  CHECK(parse("local = [16, 8]").local == std::vector<std::string>{"16", "8"});
  CHECK_THROWS_WITH(parse("\nlocl = [1]"), Has("m.toml:2: unknown key 'locl'"));
  CHECK_THROWS_WITH(parse("local = [\"1 +\"]"), Has("m.toml:1: expected"));
  CHECK_THROWS_WITH(parse("local = [1.5]"), Has("whole numbers"));
  CHECK_THROWS_WITH(parse("format = 2\nearlier = 1"), Has("newer sgemm"));
  CHECK_THROWS_WITH(parse("layout = 'diagonal'"), Has("row-major or column-major"));
  CHECK_THROWS_WITH(parse("\n\nentry = sgemm"), Has("m.toml:3: not valid TOML"));
}

TEST_CASE("roles follow names, then const, then order") {
  const auto likeliest = [](std::vector<Parameter> parameters) {
    return possible_roles({"f", std::move(parameters)}, 4096).front();
  };
  CHECK(likeliest({integer("kSizeN"), integer("k"), integer("m"), pointer("d_C"), pointer("matB"),
                   pointer("a")}) == Roles{"N", "K", "M", "C", "B", "A"});
  CHECK(likeliest({pointer("z"), pointer("x", true), pointer("y", true), integer("p"), integer("q"),
                   integer("r")}) == Roles{"C", "A", "B", "M", "N", "K"});
  CHECK(likeliest({pointer("A"), pointer("B"), pointer("C"), integer("numARows"), integer("a_cols"),
                   integer("heightB"), integer("wB")}) == Roles{"A", "B", "C", "M", "K", "K", "N"});
  CHECK_THROWS_WITH(likeliest({pointer("A"), pointer("B"), integer("N")}),
                    Has("2 __global pointers"));
  CHECK_THROWS_WITH(likeliest({{"A", "double", AddressSpace::global}}),
                    Has("`double* A`, must point to floats"));
}

TEST_CASE("the entry point is the one asked for, else sgemm") {
  Signature other = kUsual;
  other.entry = "other";
  CHECK(possible_readings({other, kUsual}, {}, kSmallDevice).front().signature.entry == "sgemm");
  CHECK(possible_readings({kUsual, other}, {.entry = "other"}, kSmallDevice)
            .front()
            .signature.entry == "other");
  CHECK_THROWS_WITH(possible_readings({kUsual, other}, {.entry = "x"}, kSmallDevice),
                    Has("it has sgemm, other"));
}

TEST_CASE("binding a launch") {
  Launch launch{
      kUsual, {"A", "B", "C", "M", "N", "lda"}, {true, false, false}, {"T", "4"}, {"N", "M"}};
  const BoundLaunch bound = bind_launch(launch, {{"T", 16}}, {10, 33, 7});
  CHECK(bound.global == std::vector<int64_t>{48, 12});
  CHECK(bound.arguments[5].value == 10);
  CHECK_THROWS_WITH(
      require_within_limits(kUsual, bind_launch(launch, {{"T", 65}}, {1, 1, 1}), kSmallDevice),
      Has("260 work-items"));
  CHECK_THROWS_WITH(bind_launch(launch, {{"T", 0}}, {1, 1, 1}), Has("the local size 'T' is 0"));
  launch.arguments[0] = "M";
  CHECK_THROWS_WITH(bind_launch(launch, {{"T", 1}}, {1, 1, 1}), Has("`float* A`, cannot take 'M'"));
}

TEST_CASE("a static local array may pass the reported limit only where the compiler sets it") {
  DeviceInfo device = kSmallDevice;
  const Signature large{.entry = "f", .local_bytes = 65536};
  CHECK_THROWS_WITH(require_within_limits(large, {}, device),
                    Has("needs 64 KiB of __local memory"));
  device.extra_static_local_bytes = 200 * 1024;
  CHECK_NOTHROW(require_within_limits(large, {}, device));
}

TEST_CASE("the probe shape is unequal, a multiple of the tile, and past a threshold in use") {
  const Clues clues = find_clues("#define T 24\n if (N >= 1000) x = 7; // 2000");
  for (const int64_t n : {100, 1500}) {
    const Shape shape = probe_shapes(clues, {100, n, 100}, false).front();
    CHECK((shape.m != shape.n && shape.n != shape.k && shape.m != shape.k));
    CHECK(shape.m % 24 + shape.n % 24 + shape.k % 24 == 0);
    CHECK((shape.n >= 1000) == (n >= 1000));
  }
}
