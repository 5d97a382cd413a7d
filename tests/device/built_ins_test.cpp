#include "device/trials.h"
#include "engine/device/nvidia.h"
#include "support/property.h"

using namespace sgemm;

namespace {

std::string failures(const std::vector<Outcome>& outcomes) {
  std::string text;
  for (const Outcome& outcome : outcomes) {
    const bool excused = outcome.kernel == "split" && !has_tensor_cores(quick_settings().device);
    if (outcome.status() != (excused ? Status::unsupported : Status::ok))
      text += outcome.kernel + " on " + to_string(outcome.shape) + ": " + verdict_of(outcome);
  }
  return text;
}

}  // namespace

TEST_CASE("every built-in kernel is right on any shape, batch and data") {
  Comparison comparison = compare({.peers = {"openblas"}});
  for (const Shape& shape :
       {Shape{1, 1, 1}, Shape{64, 128, 64}, Shape{1, 200, 1}, Shape{3, 1, 1500}}) {
    CHECK(failures(comparison.run({shape})) == "");
  }
  check_property(16, [&] {
    const Shape shape{pick(1, 140), pick(1, 140), pick(1, 140), pick(0, 3) == 0 ? 3 : 1};
    RC_ASSERT(failures(comparison.run({shape, DataKind(pick(0, 3)), uint64_t(pick(0, 1000))})) ==
              "");
  });
}

TEST_CASE("they are right on copies between red zones too, with caches flushed") {
  Settings settings = quick_settings();
  settings.guard_pages = false;
  settings.flush_caches = true;
  const std::vector<Outcome> outcomes =
      compare({.peers = {"openblas"}}, settings).run({{33, 65, 17, 2}});
  CHECK(failures(outcomes) == "");
  CHECK(outcomes[0].transfers.value().upload_ms > 0);
}

TEST_CASE("they run on a device limited to 256 work-items and 32 KiB") {
  Settings settings = quick_settings();
  settings.device.max_group_items = 256;
  settings.device.local_bytes = 32768 + 16;  // NVIDIA counts a few bytes of its own
  CHECK(failures(compare({}, settings).run({{70, 70, 70}})) == "");
}

TEST_CASE("defines reach a ladder kernel's code and launch, and fast's parameters") {
  const std::vector<Outcome> outcomes =
      compare({{"tiled32", "fast"}, {}, {{"TILE", "16"}, {"BLOCK_K", "7"}, {"BAND", "7"}}})
          .run({{40, 50, 60}});
  CHECK(failures(outcomes) == "");
  CHECK(outcomes[0].launch.local == std::vector<int64_t>{16, 8});
  CHECK_THAT(outcomes[1].settings, Has("=7"));
  CHECK_THAT(verdict_of(try_kernel({{"tiled32"}, {}, {{"TILE", "20"}}}, {8, 8, 8})),
             Has("refused: ") && Has("TILE % GROUP_ROWS == 0"));
}
