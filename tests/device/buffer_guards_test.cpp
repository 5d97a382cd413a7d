#include "harness/worker/host_code/buffer_guards.h"

#include <cmath>
#include <numeric>

#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "support/testing.h"

namespace {

constexpr size_t kGuardedFloats = 1000;
constexpr size_t kGuardedBytes = kGuardedFloats * sizeof(float);

cl::Device guarded_device() {
  sgemm::expose_nvidia_driver();
  return sgemm::all_devices().at(0);
}

// What the shim does for host code. A CPU is also tried with the red zones that a GPU gets.
struct GuardedProgram {
  explicit GuardedProgram(bool guard_pages)
      : on_host(guard_pages && sgemm::inspect_device(device).kind == sgemm::DeviceKind::cpu),
        guards(device, {.on_host = on_host, .watched = true}) {}

  cl::Buffer create(cl_mem_flags flags, void* memory = nullptr) {
    cl_int status = -1;
    cl::Buffer buffer(guards.create(context(), flags, kGuardedBytes, memory, &status));
    REQUIRE(status == CL_SUCCESS);
    return buffer;
  }

  // to[i + shift] = from[i + skip] + 1
  void launch(const cl::Buffer& from, const cl::Buffer& to, size_t count, int skip, int shift) {
    sgemm::set_arguments(kernel, from, to, skip, shift);
    guards.note_argument(kernel(), 0, sizeof(cl_mem), &from());
    guards.note_argument(kernel(), 1, sizeof(cl_mem), &to());
    REQUIRE(guards.launch(queue(), kernel(), {}, [&] {
      return queue.enqueueNDRangeKernel(kernel, {}, count);
    }) == CL_SUCCESS);
    queue.finish();
  }

  std::vector<float> read(const cl::Buffer& buffer) const {
    std::vector<float> values(kGuardedFloats);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, kGuardedBytes, values.data());
    return values;
  }

  template <class Value>
  Value info(const cl::Buffer& buffer, cl_mem_info name) {
    std::array<Value, 1> value{};
    REQUIRE(guards.get_info(buffer(), name, sizeof value, value.data(), nullptr) == CL_SUCCESS);
    return value[0];
  }

  cl::Device device = guarded_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
  cl::Kernel kernel{sgemm::build_program(
                        context, device,
                        "kernel void add(global float* from, global float* to, int skip, int "
                        "shift) { int i = get_global_id(0); to[i + shift] = from[i + skip] + 1; }",
                        "-cl-kernel-arg-info"),
                    "add"};
  bool on_host;
  sgemm::BufferGuards guards;
};

std::vector<float> counting_floats() {
  std::vector<float> values(kGuardedFloats);
  std::iota(values.begin(), values.end(), 0.0F);
  return values;
}

}  // namespace

TEST_CASE("guarded buffers behave as those that host code asked for") {
  for (const bool on_host : {true, false}) {
    GuardedProgram program(on_host);
    std::vector<float> values = counting_floats();
    const cl::Buffer from = program.create(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.data());
    cl::Buffer to = program.create(CL_MEM_ALLOC_HOST_PTR);
    CHECK(program.read(to) == std::vector<float>(kGuardedFloats));
    CHECK(program.info<size_t>(to, CL_MEM_SIZE) == kGuardedBytes);
    CHECK(program.info<size_t>(to, CL_MEM_OFFSET) == 0);
    CHECK(program.info<cl_mem>(to, CL_MEM_ASSOCIATED_MEMOBJECT) == nullptr);
    CHECK(program.info<void*>(to, CL_MEM_HOST_PTR) == nullptr);
    CHECK(program.info<cl_mem_flags>(to, CL_MEM_FLAGS) == CL_MEM_ALLOC_HOST_PTR);
    CHECK_THROWS_AS(program.queue.enqueueWriteBuffer(to, CL_TRUE, 4, kGuardedBytes, values.data()),
                    cl::Error);

    cl_buffer_region region{2048, 400};
    const cl::Buffer part(
        program.guards.create_part(to(), CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
    CHECK(program.info<size_t>(part, CL_MEM_OFFSET) == 2048);
    CHECK(program.info<cl_mem>(part, CL_MEM_ASSOCIATED_MEMOBJECT) == to());
    program.launch(from, part, 100, 0, 0);
    const cl::CommandQueue other(program.context, program.device);
    // PoCL 3.1 crashes on this copy between any sub-buffers, which a CPU gets only in this test.
    if (on_host)
      other.enqueueCopyBufferRect(from, to, {0, 1, 0}, {0, 0, 0}, {8, 2, 1}, 40, 0, 8, 0);
    else
      other.enqueueWriteBufferRect(to, CL_TRUE, {0, 0, 0}, {0, 1, 0}, {8, 2, 1}, 8, 0, 40, 0,
                                   values.data());
    auto* const mapped =
        static_cast<float*>(other.enqueueMapBuffer(to, CL_TRUE, CL_MAP_READ, 0, kGuardedBytes));
    CHECK((mapped[0] == 10 && mapped[3] == 21 && mapped[512] == 1 && mapped[611] == 100));
    other.enqueueUnmapMemObject(to, mapped);
    other.finish();

    cl_int status = CL_SUCCESS;
    region.size = kGuardedBytes;
    CHECK(program.guards.create_part(to(), CL_BUFFER_CREATE_TYPE_REGION, &region, &status) ==
          nullptr);
    CHECK(status == CL_INVALID_VALUE);
    CHECK(program.guards.create(program.context(), 0, 0, nullptr, &status) == nullptr);
    CHECK(status == CL_INVALID_BUFFER_SIZE);
    to = {};  // its part keeps the memory
    program.launch(from, part, 100, 0, 0);
    CHECK_NOTHROW(program.guards.audit());
  }
}

// Intel's driver returns from a blocking write before it has written.
TEST_CASE("a guarded buffer has its contents as soon as it is made") {
  GuardedProgram program(false);
  std::vector<float> values(256 * kGuardedFloats);
  const size_t bytes = values.size() * sizeof(float);
  int stale = 0;
  for (int round = 1; round <= 100; round++) {
    values.back() = float(round);
    const cl::Buffer buffer(program.guards.create(program.context(), CL_MEM_COPY_HOST_PTR, bytes,
                                                  values.data(), nullptr));
    float last = 0;
    program.queue.enqueueReadBuffer(buffer, CL_TRUE, bytes - sizeof last, sizeof last, &last);
    stale += int(last != values.back());
  }
  CHECK(stale == 0);
}

TEST_CASE("a write outside a guarded buffer is found, even once that is released") {
  for (const bool on_host : {true, false}) {
    for (const int shift : {1, 100000, -3000}) {
      GuardedProgram program(on_host);
      // Released buffers do not use up the guards.
      for (int i = 0; shift == 1 && i < sgemm::BufferGuards::kMostBuffers; i++) program.create(0);
      program.launch(program.create(0), program.create(0), kGuardedFloats, 0, shift);
      const int nearest = shift < 0 ? shift + 999 : std::max(shift, 1000);
      CHECK_THROWS_WITH(program.guards.audit(),
                        Has("wrote out of bounds at to[" + std::to_string(nearest) + "]"));
    }
  }
}

TEST_CASE("a read outside a guarded buffer gives NaN, and is found on a CPU") {
  GuardedProgram program(true);
  const cl::Buffer to = program.create(0);
  program.launch(program.create(0), to, kGuardedFloats, 500, 0);
  const std::vector<float> values = program.read(to);
  CHECK((values[499] == 1 && std::isnan(values[500]) && std::isnan(values[999])));
  if (program.on_host)
    CHECK_THROWS_WITH(program.guards.audit(), Has("read out of bounds, past the end of from"));
}

TEST_CASE("an overrun of the host code's own memory is found, and does not reach it") {
  for (const bool on_host : {true, false}) {
    GuardedProgram program(on_host);
    std::vector<float> values = counting_floats();
    std::vector<float> own(2 * kGuardedFloats, -1);
    const cl::Buffer to = program.create(CL_MEM_USE_HOST_PTR, own.data());
    program.launch(program.create(CL_MEM_USE_HOST_PTR, values.data()), to, kGuardedFloats, 0, 10);
    void* const mapped = program.queue.enqueueMapBuffer(to, CL_TRUE, CL_MAP_READ, 0, kGuardedBytes);
    CHECK(mapped == own.data());
    CHECK(std::vector{own[9], own[10], own[999], own[1000]} == std::vector<float>{-1, 1, 990, -1});
    program.queue.enqueueUnmapMemObject(to, mapped);
    program.queue.finish();
    CHECK_THROWS_WITH(program.guards.audit(), Has("wrote out of bounds at to[1000]"));
  }
}
