#include "base/error.h"
#include "engine/device/nvidia.h"
#include "engine/device/selection.h"
#include "harness/trial/limits.h"
#include "support/scratch.h"
#include "support/testing.h"

using namespace sgemm;

TEST_CASE("devices are chosen by index, kind or name") {
  const std::vector<DeviceInfo> devices = {
      {.index = 0, .name = "GeForce RTX 3090", .kind = DeviceKind::gpu},
      {.index = 1, .name = "Iris", .kind = DeviceKind::gpu},
      {.index = 2, .name = "pthread", .kind = DeviceKind::cpu}};
  const auto chosen = [&](const char* choice) {
    std::vector<int> indices;
    for (const DeviceInfo& device : select_devices(devices, choice))
      indices.push_back(device.index);
    return indices;
  };
  CHECK(chosen("") == std::vector{0});
  CHECK(chosen("CPU") == std::vector{2});
  CHECK(chosen("3090") == std::vector{0});
  CHECK(chosen("iris, 2,1") == std::vector{1, 2});
  CHECK(chosen("all") == std::vector{0, 1, 2});
  CHECK_THROWS_AS(chosen("3"), InputError);
  CHECK_THROWS_AS(select_devices({devices[2]}, "gpu"), MachineError);
  CHECK_THROWS_WITH(select_devices({}, ""), Has("pocl-opencl-icd"));
}

TEST_CASE("NVIDIA's driver is added to a copy of the vendor folder, unless it is there") {
  const Scratch scratch;
  scratch.write("system/pocl.icd", "libpocl.so.2\n");
  REQUIRE(write_vendor_folder(scratch.path("system"), scratch.path("ours")));
  CHECK(slurp(scratch.path("ours/pocl.icd")) == "libpocl.so.2\n");
  CHECK(slurp(scratch.path("ours/nvidia.icd")) == "libnvidia-opencl.so.1\n");
  std::filesystem::remove(scratch.path("system/pocl.icd"));
  REQUIRE(write_vendor_folder(scratch.path("system"), scratch.path("ours")));
  CHECK_FALSE(std::filesystem::exists(scratch.path("ours/pocl.icd")));
  scratch.write("system/green.icd", "/usr/lib/libnvidia-opencl.so.1\n");
  CHECK_FALSE(write_vendor_folder(scratch.path("system"), scratch.path("ours")));
}

TEST_CASE("sizes past a limit are refused with that limit") {
  constexpr int64_t kGibibyte = int64_t{1} << 30;
  const DeviceInfo device{.memory_bytes = 4 * kGibibyte, .max_buffer_bytes = kGibibyte};
  CHECK_NOTHROW(require_indexable({kMaxSize, 1, 1}));
  CHECK_THROWS_WITH(require_indexable({65536, 32768, 1}), Has("C would have"));
  CHECK_THROWS_WITH(require_indexable({kMaxSize, kMaxSize, kMaxSize, kMaxSize}),
                    Has("A would have"));
  CHECK_NOTHROW(require_room({8192, 8192, 8192}, device, 2 * kGibibyte));
  CHECK_THROWS_WITH(require_room({1, 20000, 20000}, device, 64 * kGibibyte),
                    Has("largest buffer is 1 GiB"));
  CHECK_THROWS_WITH(require_room({15000, 15000, 15000}, device, 64 * kGibibyte),
                    Has("the device has 4 GiB"));
  CHECK_THROWS_WITH(require_room({8192, 8192, 8192}, device, kGibibyte / 2),
                    Has("the host has free 512 MiB"));
}
