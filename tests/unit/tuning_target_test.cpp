#include "harness/input/decode.h"
#include "harness/launch/signature.h"
#include "output/tuned_source.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "target/making.h"
#include "target/proposal.h"
#include "target/screen.h"

using namespace sgemm;

namespace {

using Numbers = std::vector<int64_t>;
using Texts = std::vector<std::string>;

const DeviceInfo kLittleGpu{.kind = DeviceKind::gpu, .max_group_items = 256, .local_bytes = 16384};

TuningTarget target_of(const TargetRequest& request, const DeviceInfo& device = kLittleGpu) {
  Progress silent;
  return make_target(request, device, {64, 64, 64}, silent);
}

Manifest tile_launch(int64_t tile, int64_t rows) {
  const std::string down = "ceil_div(M, " + std::to_string(tile) + ")";
  return {.local = {std::to_string(tile / rows), std::to_string(tile)},
          .global = {tile == rows ? down : down + " * " + std::to_string(tile / rows), "N"}};
}

}  // namespace

TEST_CASE("the constants to tune are the plain numbers that the code uses") {
  const ParameterValues found = propose_parameters(R"(
      // #define IN_LINE_COMMENT 8
      /* #define IN_BLOCK_COMMENT 8 */
      #if 0
      #define SWITCHED_OFF 8
      #endif
      #define UNUSED 8
      #define SIZE 4096
      #define TILE (32)
      #define HALF (TILE / 2)
      #define PAD 1
      #define FANCY 0
      enum { ROWS = 6 };
      __kernel void f(__global float* C) {
        const int UNROLL = 1, ZERO = 0;
        __local float a[HALF][HALF + PAD];
      #if FANCY
        C[0] = 0;
      #endif
        C[SIZE * ROWS * UNROLL + ZERO + SWITCHED_OFF] = a[0][0];
      })",
                                                   {});
  CHECK(found == ParameterValues{{"FANCY", {0, 1}},
                                 {"PAD", {0, 1, 2, 4, 1}},
                                 {"ROWS", {1, 2, 3, 4, 6, 8, 12, 16}},
                                 {"TILE", {8, 16, 32, 64, 128}},
                                 {"UNROLL", {1, 2, 4, 8}}});
}

TEST_CASE("constants that are dead, and values that remove the kernel, are not tuned") {
  CHECK(propose_parameters(slurp(fixture("tuning/dead.cl")), {}).empty());
  const char* source = R"(
      #define FAST 0
      #define DEEP 0
      #define WIDTH 2
      #define MODE 2
      #define FOR_HELPER 4
      #define FOR_OTHER 1
      #define IDLE_UNROLL 4
      #if WIDTH > 4
      #error too wide
      #endif
      float idle(float x) { return x * FOR_HELPER; }
      #if FOR_OTHER
      typedef float2 pair;
      __kernel void other(__global float* C) { C[0] = 1; }
      #endif
      __kernel void f(__global float* C) {
      #if FAST
      #if DEEP
        C[1] = 0;
      #endif
        C[2] = 0;
      #endif
      #if MODE == 2
        C[WIDTH] = 0;
      #elif MODE == 99
      #pragma unroll IDLE_UNROLL
      #endif
      })";
  CHECK(
      propose_parameters(source, {.entry = "f"}) ==
      ParameterValues{{"DEEP", {0, 1}}, {"FAST", {0, 1}}, {"MODE", {1, 2}}, {"WIDTH", {1, 2, 4}}});
}

TEST_CASE("a T1 file's default takes the place of a value under #ifndef, and of no other") {
  const Scratch scratch;
  const TuningTarget target =
      target_of({.kernel = scratch.write("k.cl",
                                         "#ifndef T\n#define T 8\n#endif\n#define U 2\nkernel void "
                                         "f(global int* c) { c[T] = U; }\n"),
                 .defaults = {{"T", "32"}, {"U", "4"}},
                 .manifest = {.parameters = {{"T", {16, 32}}, {"U", {2, 4}}}}});
  CHECK(target.original_values == Variables{{"T", 32}, {"U", 2}});
}

TEST_CASE("a division that comes out even becomes a constraint") {
  CHECK(implied_constraints(R"(
      #define T 32
      #define W 4
      #define LOADS ((T*T)/(W*W))
      int f(int K) { return T / W + T * W / 8 + K / T + (T + W) / W + W / T; })") ==
        Texts{"(T*T) % (W*W) == 0", "T % W == 0", "T * W % 8 == 0"});
}

TEST_CASE("local memory is read from the entry's own arrays") {
  const char* source = R"(
      #define T 16
      typedef float4 Quad;
      __kernel void other(void) { __local float big[9999]; big[0] = 1; }
      __kernel void f(__local float* given) {
        __local float a[T][T + 1], b[T], idle[T];
        local Quad c[T / 4];
        __local float* p = a[0];
        __local float d[sizeof(int)];
        p[0] = b[0] + c[0].x + d[0];
      })";
  CHECK(declared_local_bytes(source, "f") == 16 * 17 * 4 + 16 * 4 + 4 * 16);
  CHECK(declared_local_bytes(source, "absent") == 0);
}

TEST_CASE("the launch rule says only what its examples settle") {
  LaunchRule rule({{"ROWS", {4, 8, 16}}, {"TILE", {16, 32, 64}}});
  const auto learn = [&](int64_t tile, int64_t rows) {
    rule.learn({{"ROWS", rows}, {"TILE", tile}}, tile_launch(tile, rows));
  };
  const Variables largest = {{"ROWS", 4}, {"TILE", 64}};
  learn(32, 8);
  CHECK(rule.fewest_items(largest) <= 4 * 32);
  CHECK(rule.likely_items(largest) == 16 * 64);
  CHECK_FALSE(rule.general_launch());
  learn(16, 16);
  learn(16, 4);
  learn(32, 4);
  CHECK(rule.fewest_items(largest) == 16 * 64);
  CHECK(rule.likely_local_sizes(largest) == std::vector<Pair>{{16, 64}});
  CHECK(rule.general_launch().value().local == Texts{"TILE / ROWS", "TILE"});
  CHECK(rule.general_launch().value().global == Texts{"ceil_div(M, TILE) * (TILE / ROWS)", "N"});

  rule.learn(largest, tile_launch(48, 4));
  CHECK_FALSE(rule.general_launch());
  CHECK(rule.fewest_items(largest) == 1);
}

TEST_CASE("configurations past the device's true limits are dropped with no compiler") {
  const auto reason = [](const DeviceInfo& device, int64_t tile, int64_t rows) {
    const TuningTarget target = target_of({"reg64x32"}, device);
    const LaunchRule rule(target.axes);
    return Screen(target, rule, device, {64, 64, 64}, "sgemm")
        .reason_to_drop({{"TILE", tile}, {"ROWS", rows}});
  };
  CHECK(reason(kLittleGpu, 32, 4).empty());
  CHECK_THAT(reason(kLittleGpu, 64, 4), Has("more than the device's 256 work-items"));
  CHECK_THAT(reason(kLittleGpu, 64, 32), Has("more __local memory than the device's 16 KiB"));
  DeviceInfo roomier = kLittleGpu;
  roomier.extra_static_local_bytes = 16384;
  CHECK(reason(roomier, 64, 32).empty());
}

TEST_CASE("a constraint from one branch of an #if does not bind the other") {
  const Scratch scratch;
  const TuningTarget target = target_of({scratch.write("k.cl", R"(
      #define WIDE 1
      #define T 8
      #if WIDE
      #define LANES (2 * 2)
      #define STEP (T / LANES)
      #else
      #define STEP T
      #endif
      __kernel void sgemm(int i) { i = STEP; })")});
  const LaunchRule rule(target.axes);
  Screen screen(target, rule, kLittleGpu, {64, 64, 64}, "sgemm");
  CHECK(screen.reason_to_drop({{"T", 2}, {"WIDE", 1}}) == "the constraint T % LANES == 0");
  CHECK(screen.reason_to_drop({{"T", 2}, {"WIDE", 0}}).empty());
}

TEST_CASE("given parameters replace the proposed ones, and -D pins one") {
  const std::string file = fixture("tuning/coupled.cl");
  const auto names = [](const TuningTarget& target) {
    Texts found;
    for (const Axis& axis : target.axes) found.push_back(axis.name);
    return found;
  };
  CHECK(names(target_of({file})) == Texts{"PER_ITEM", "STEP", "TILE"});
  CHECK(names(target_of({file, {{"STEP", "4"}}})) == Texts{"PER_ITEM", "TILE"});
  const TuningTarget given =
      target_of({.kernel = file, .manifest = {.parameters = {{"TILE", {32, 8, 32}}}}});
  CHECK(names(given) == Texts{"TILE"});
  CHECK(given.axes[0].values == Numbers{8, 32});
}

TEST_CASE("a parameter that the file does not define starts at its first allowed value") {
  const Scratch scratch;
  const std::string file = scratch.write("k.cl", "__kernel void sgemm(int i) { i = T; }");
  const auto with = [&](const Numbers& values, const Texts& constraints) {
    return target_of(
        {.kernel = file, .manifest = {.constraints = constraints, .parameters = {{"T", values}}}});
  };
  CHECK(with({16, 2, 8}, {}).original_values.at("T") == 16);
  CHECK(with({16, 2, 8}, {"T == 8"}).original_values.at("T") == 8);
  CHECK(with({16, 2, 8}, {}).code_identity == with({4}, {}).code_identity);
}

TEST_CASE("running the original settles the entry's constants and the local size") {
  const Scratch scratch;
  const std::string file = scratch.write("k.cl", R"(
      #define OWN 4
      #define OTHER 8
      __kernel __attribute__((reqd_work_group_size(OTHER, 1, 1))) void turn(int i) { i = OTHER; }
      __kernel void sgemm(int i) { i = OWN + get_global_id(0) + get_global_id(1); })");
  const auto settled = [&](const Manifest& given, bool local_is_free) {
    TuningTarget target = target_of({.kernel = file, .manifest = given});
    settle_axes(target, {.entry = "sgemm", .local = {"16", "4"}}, local_is_free, kLittleGpu);
    ParameterValues axes;
    for (const Axis& axis : target.axes) axes[axis.name] = axis.values;
    return axes;
  };
  CHECK(settled({}, false) == ParameterValues{{"OWN", {1, 2, 4, 8, 16}}});
  CHECK(settled({.constraints = {"LOCAL_X > 4"}}, true).size() == 3);
  CHECK_THROWS_WITH(settled({.constraints = {"LOCAL_X > 4"}}, false), Has("is not free"));
  CHECK(settled({.parameters = {{"LOCAL_X", {8}}}}, true) ==
        ParameterValues{{"LOCAL_X", {8}}, {"LOCAL_Y", {4}}});
}

TEST_CASE("a name that is not the kernel's is an error, with its place") {
  const std::string file = fixture("tuning/coupled.cl");
  CHECK_THROWS_WITH(target_of({.kernel = file, .manifest = {.parameters = {{"OLD_TILE", {8}}}}}),
                    Has("OLD_TILE has no effect") && Has("PER_ITEM, STEP, TILE"));
  CHECK_THROWS_WITH(target_of({.kernel = file, .manifest = {.constraints = {"TILE > tile"}}}),
                    Has("\n  TILE > tile\n         ^"));
  CHECK_THROWS_WITH(target_of({.kernel = "fast", .manifest = {.parameters = {{"ROWS", {8}}}}}),
                    Has("fast has no parameter ROWS for this device"));
}

TEST_CASE("the space of fast holds its default, and only tiles that the device can run") {
  const TuningTarget target = target_of({"fast"});
  const Space space = target.space();
  CHECK(space.locate(target.original_values));
  for (const Point& point : *space.listing()) {
    const Variables values = space.values_at(point);
    REQUIRE(evaluate("TILE_M * TILE_N / (ITEM_M * ITEM_N)", values) <= 256);
  }
}

TEST_CASE("a tuned file keeps its encoding, its line ends and all but its numbers") {
  const std::string path = fixture(GENERATE("submissions/cp949-crlf.cl", "submissions/utf16.cl"));
  const TuningTarget target = target_of({path});
  REQUIRE(target.axes.size() == 1);
  const std::string before = slurp(path);
  const std::string after = tuned_source(target.configured({{target.axes[0].name, 32}}), "");
  REQUIRE(after.size() == before.size());
  std::string changed;
  for (size_t i = 0; i < after.size(); i++) {
    if (after[i] != before[i]) changed += after[i];
  }
  CHECK(changed == "32");
  CHECK(apply_defines("#define A (16u) // 16\n", {{"A", "128"}}) == "#define A (128u) // 16\n");
  CHECK(saved_like("a 1\r\n", "b 2\n") == "b 2\n");
}

TEST_CASE("a manifest reads back as it was written") {
  Manifest manifest = parse_manifest(slurp(fixture("formats/manifest-1.toml")), "m.toml");
  manifest.entry = "odd \"name\"\\\n";
  manifest.transposed = {"B"};
  CHECK(parse_manifest(format_manifest(manifest), "m.toml") == manifest);
}
