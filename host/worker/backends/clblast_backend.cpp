// Runs CLBlast, with the tunings that it ships.

#include "worker/backends/opencl_backend.h"

// After the bindings, which choose the OpenCL version.
#include <clblast.h>

#include "core/format.h"

namespace sgemm {
namespace {

constexpr auto kRowMajor = clblast::Layout::kRowMajor;
constexpr auto kAsItIs = clblast::Transpose::kNo;

void require_success(clblast::StatusCode status) {
  if (status != clblast::StatusCode::kSuccess) {
    throw KernelFault(Status::crash, formatted("CLBlast failed with its status {}", int(status)));
  }
}

class ClblastBackend : public OpenClBackend {
 public:
  explicit ClblastBackend(const cl::Device& device) : OpenClBackend(device, true) {}

  std::string settings() const override { return "as shipped"; }

  // Given no temporary buffer, CLBlast would allocate one inside each timed call.
  double load(const Load& load, const HostMatrices& matrices) override {
    const auto [m, n, k, batch] = load.shape;
    cl_command_queue handle = queue()();
    size_t bytes = 0;
    require_success(clblast::GemmTempBufferSize<float>(kRowMajor, kAsItIs, kAsItIs, m, n, k, 0, k,
                                                       0, n, 0, n, &handle, bytes));
    if (int64_t(bytes) * batch > std::min(device_info().max_buffer_bytes, kMaxSize * kFloatBytes)) {
      throw KernelFault(Status::unsupported,
                        "CLBlast's padded copies of the matrices would not fit in one buffer");
    }
    // Its batched routine takes no such buffer.
    if (bytes > 0 && batch == 1) {
      temporary_ = cl::Buffer(context(), CL_MEM_READ_WRITE, bytes);
      queue().enqueueFillBuffer(temporary_, 0.0F, 0, bytes);  // drivers allocate at first use
    }
    return OpenClBackend::load(load, matrices);
  }

  void unload() override {
    OpenClBackend::unload();
    temporary_ = cl::Buffer();
  }

 private:
  cl::Event enqueue(const BoundLaunch& /*launch*/) override {
    const auto [m, n, k, batch] = shape();
    cl_command_queue handle = queue()();
    cl_mem a = matrix(kA).buffer()();
    cl_mem b = matrix(kB).buffer()();
    cl_mem c = matrix(kC).buffer()();
    require_success(batch == 1
                        ? clblast::Gemm(kRowMajor, kAsItIs, kAsItIs, m, n, k, 1.0F, a, 0, k, b, 0,
                                        n, 0.0F, c, 0, n, &handle, nullptr, temporary_())
                        : clblast::GemmStridedBatched(kRowMajor, kAsItIs, kAsItIs, m, n, k, 1.0F, a,
                                                      0, k, m * k, b, 0, n, k * n, 0.0F, c, 0, n,
                                                      m * n, batch, &handle));
    return {};
  }

  cl::Buffer temporary_;
};

}  // namespace

std::unique_ptr<Backend> make_clblast_backend(const cl::Device& device) {
  return std::make_unique<ClblastBackend>(device);
}

}  // namespace sgemm
