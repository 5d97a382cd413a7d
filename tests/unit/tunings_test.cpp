#include "base/embedded.h"
#include "engine/model/split_plan.h"
#include "engine/tunings/tuning_store.h"
#include "support/h100.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "target/making.h"

using namespace sgemm;

namespace {

DeviceInfo gpu_named(const std::string& name, const std::string& architecture) {
  return {.name = name,
          .vendor = "Example",
          .driver = "1",
          .architecture = architecture,
          .kind = DeviceKind::gpu,
          .max_group_items = 256,
          .local_bytes = 32768};
}

std::vector<int64_t> marks(const std::string& folder, const DeviceInfo& device,
                           const Shape& shape = {100, 100, 300}) {
  std::vector<int64_t> found;
  for (const FoundTuning& entry : TuningStore(folder).find("example", device, shape))
    found.push_back(entry.tuning.parameters.at("MARK"));
  return found;
}

Tuning save_mark(const std::string& folder, const DeviceInfo& device, int64_t mark) {
  Tuning tuning = make_tuning("example", device, {128, 128, 256}, {{"MARK", mark}}, 1);
  TuningStore(folder).save(tuning, device);
  return tuning;
}

using Marks = std::vector<int64_t>;

}  // namespace

TEST_CASE("a tunings file of format 1 is read whole") {
  const std::vector<Tuning> tunings = parse_tunings(slurp(fixture("formats/tunings-1.json")));
  REQUIRE(tunings.size() == 1);
  CHECK(tunings[0].shape == Shape{1000, 500, 900});
  CHECK(tunings[0].parameters.at("TILE_K") == 16);
  CHECK(tunings[0].architecture == "sm_90");
  CHECK(parse_tunings(format_tunings(tunings)) == tunings);
}

TEST_CASE("shapes fall into classes by size and depth, and on a GPU by how they share out") {
  const DeviceInfo cpu{.kind = DeviceKind::cpu};
  CHECK(shape_class({1000, 600, 901}, cpu) == "1024x512");
  CHECK(shape_class({9000, 1, 100}, cpu) == "2048x16-shallow-thin");
  CHECK(shape_class({128, 128, 65536, 60}, cpu) == "64-of-128x128-deep");
  CHECK(shape_class({9000, 3, 100}, cpu) == "2048x16-shallow");
  const DeviceInfo gpu = described_h100();
  CHECK(shape_class({2000, 2000, 2000}, gpu) == "2048x2048-tile128x256");
  CHECK(shape_class({2000, 2000, 2001}, gpu) == "2048x2048-tile128x256-ragged");
  CHECK(shape_class({4096, 4096, 4096}, gpu) == "4096x4096-tile128x256-stream_k");
  CHECK(shape_class({2200, 2200, 2200}, gpu) != shape_class({2048, 2048, 2048}, gpu));
}

TEST_CASE("lookup falls back from device to architecture to vendor to none") {
  const Scratch scratch;
  const std::string folder = scratch.path("tunings");
  save_mark(folder, gpu_named("a", "old"), 1);
  save_mark(folder, gpu_named("b", "new"), 0);
  save_mark(folder, gpu_named("b", "new"), 2);
  save_mark(folder, gpu_named("c", "new"), 3);
  CHECK(marks(folder, gpu_named("c", "new")) == Marks{3, 2, 1});
  CHECK(marks(folder, gpu_named("d", "old")).at(0) == 1);
  CHECK(marks(folder, gpu_named("e", "")).size() == 3);
  CHECK(marks(folder, {.name = "f", .vendor = "Another", .kind = DeviceKind::gpu}).empty());
  CHECK(marks(folder, gpu_named("c", "new"), {999, 100, 300}).empty());
}

TEST_CASE("a CPU takes no tuning that was made for another vector unit") {
  const Scratch scratch;
  DeviceInfo cpu{
      .name = "a", .vendor = "Example", .architecture = "avx512", .kind = DeviceKind::cpu};
  save_mark(scratch.path(), cpu, 1);
  cpu.architecture = "avx2";
  CHECK(marks(scratch.path(), cpu).empty());
}

TEST_CASE("a tuning is set aside for one device and driver") {
  const Scratch scratch;
  DeviceInfo device = gpu_named("a", "new");
  TuningStore(scratch.path()).set_aside(save_mark(scratch.path(), device, 1), device, "wrong");
  CHECK(marks(scratch.path(), device).empty());
  CHECK(marks(scratch.path(), gpu_named("b", "new")) == Marks{1});
  device.driver = "2";
  CHECK(marks(scratch.path(), device) == Marks{1});
  save_mark(scratch.path(), gpu_named("a", "new"), 1);
  CHECK(marks(scratch.path(), gpu_named("a", "new")) == Marks{1});
}

TEST_CASE("a damaged or later tunings file costs a warning, and no other tuning") {
  const Scratch scratch;
  save_mark(scratch.path(), gpu_named("a", "new"), 1);
  scratch.write("1.json", "{\"format\": 1, \"tun");
  scratch.write("2.json", "{\"format\": 2}");
  const std::vector<std::string> warnings = TuningStore(scratch.path()).warnings();
  REQUIRE(warnings.size() == 2);
  CHECK_THAT(warnings[0], Has("1.json is not used: it is damaged"));
  CHECK_THAT(warnings[1], Has("use a newer sgemm"));
  CHECK(marks(scratch.path(), gpu_named("a", "new")) == Marks{1});
}

TEST_CASE("the shipped tunings are points of their kernels' spaces") {
  std::set<std::string> architectures;
  for (const Tuning& tuning : parse_tunings(embedded_file("data/tunings.json"))) {
    architectures.insert(tuning.architecture);
    Progress silent;
    const TuningTarget pinned = make_target({tuning.kernel, to_defines(tuning.parameters)},
                                            described_h100(), tuning.shape, silent);
    CHECK(pinned.space().locate(tuning.parameters));
  }
  CHECK(architectures == std::set<std::string>{"sm_90"});
}

TEST_CASE("a tuning for sizes that cannot be is damaged") {
  const Shape shape =
      GENERATE(Shape{0, 8, 8}, Shape{8, 8, -1}, Shape{8, 8, 8, 0}, Shape{1 << 20, 1 << 20, 8});
  CHECK_THROWS_WITH(parse_tunings(format_tunings({make_tuning("fast", {}, shape, {}, 1)})),
                    Has("damaged"));
}

TEST_CASE("a new tuning replaces its class's, even in a file that is named after another class") {
  const Scratch scratch;
  const DeviceInfo device = gpu_named("a", "new");
  const Tuning large = make_tuning("example", device, {999, 128, 256}, {{"MARK", 7}}, 1);
  const std::filesystem::path misnamed = TuningStore(scratch.path()).save(large, device);
  const Tuning small = make_tuning("example", device, {128, 128, 256}, {{"MARK", 1}}, 1);
  scratch.write(misnamed.filename(), format_tunings({small}));

  TuningStore(scratch.path()).save(large, device);
  CHECK(marks(scratch.path(), device) == Marks{1});
  save_mark(scratch.path(), device, 2);
  CHECK(marks(scratch.path(), device) == Marks{2});
  CHECK(marks(scratch.path(), device, large.shape) == Marks{7});
}

TEST_CASE("every tuning of split that format 1 could hold still gives a plan that fits") {
  DeviceInfo device = described_h100();
  for (int64_t choice = 0; choice < int64_t{2} * 3 * 2 * 7; choice++) {
    const int64_t wgmma = choice % 2, warpgroups = 1 + choice / 2 % 3;
    const int64_t columns = 64 << choice / 6 % 2, stages = 2 + choice / 12;
    if (warpgroups > 2 + wgmma || stages < 2 + 2 * wgmma ||
        stages * (64 * warpgroups + columns + 1) * 128 > device.static_local_bytes())
      continue;
    const Variables stored = {{"WGMMA", wgmma},     {"WARPGROUPS", warpgroups},
                              {"COLUMNS", columns}, {"STAGES", stages},
                              {"BAND", 8},          {"STRATEGY", 4},
                              {"SHARES", 0}};
    INFO(format_variables(stored));
    const KernelPlan plan = plan_split(device, h100_rates(), {4096, 4096, 4096}, true, stored);
    CHECK(std::ranges::includes(plan.parameters, stored));
    CHECK(stages_that_fit(device, plan.parameters) >= std::max(stages - 1, 2 + 2 * wgmma));
  }
}
