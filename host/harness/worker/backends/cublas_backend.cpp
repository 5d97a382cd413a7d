// Runs cuBLAS in plain FP32, timed by CUDA events. It needs no CUDA header to build.

#include <bit>
#include <cstdlib>
#include <thread>

#include "base/clock.h"
#include "base/format.h"
#include "engine/device/discovery.h"
#include "engine/device/nvidia.h"
#include "harness/worker/backends/backend.h"
#include "harness/worker/backends/peer_library.h"
#include "harness/worker/backends/transposing.h"

namespace sgemm {
namespace {

using Handle = void*;
using DevicePointer = uint64_t;
using Uuid = std::array<unsigned char, 16>;

template <class... Arguments>
void checked(const PeerLibrary& library, const char* name, Arguments... arguments) {
  if (const int status = library.call(name, arguments...); status != 0) {
    throw KernelFault(Cause::crash, formatted("{} failed with status {}", name, status));
  }
}

// Holds the stream while the host queues the call, as Stopwatch does for OpenCL.
void hold(void* /*unused*/) { std::this_thread::sleep_for(std::chrono::microseconds(300)); }

class CublasBackend : public Backend {
 public:
  explicit CublasBackend(const cl::Device& device)
      : driver_({"libcuda.so.1"}, "install NVIDIA's driver"),
        cublas_({"libcublas.so.13", "libcublas.so.12", "libcublas.so.11", "libcublas.so",
                 "/usr/local/cuda/lib64/libcublas.so"},
                "install cuBLAS 11 or later, or add its folder to LD_LIBRARY_PATH"),
        eviction_bytes_(eviction_bytes(inspect_device(device).cache_bytes)) {
    constexpr int kDefaultMath = 0;  // no TF32
    Handle context = nullptr;
    cuda("cuInit", 0U);
    cuda("cuDevicePrimaryCtxRetain", &context, same_card_as(device));
    cuda("cuCtxSetCurrent", context);
    cuda("cuStreamCreate", &stream_, 0U);
    cuda("cuEventCreate", &start_, 0U);
    cuda("cuEventCreate", &stop_, 0U);
    checked(cublas_, "cublasCreate_v2", &handle_);
    checked(cublas_, "cublasSetStream_v2", handle_, stream_);
    checked(cublas_, "cublasSetMathMode", handle_, kDefaultMath);
  }

  std::string settings() override {
    int version = 0;
    checked(cublas_, "cublasGetVersion_v2", handle_, &version);
    return formatted("version {}.{}, FP32 with TF32 off, timed by CUDA events", version / 10000,
                     version / 100 % 100);
  }

  double load(const Load& load, const HostMatrices& matrices) override {
    problem_ = stored_problem(load.shape, load.by_columns);
    c_ = matrices[kC]->values();
    for (const Matrix matrix : kMatrices)
      cuda("cuMemAlloc_v2", &buffers_[matrix], matrices[matrix]->values().size_bytes());
    inputs_ = {problem_, matrices[kA]->values(), matrices[kB]->values()};
    return time_on_stream([this] { upload(); });
  }

  Sample time_call(const BoundLaunch& /*launch*/, float poison, bool flush_caches) override {
    cuda("cuMemsetD32Async", buffers_[kC], std::bit_cast<uint32_t>(poison), c_.size(), stream_);
    if (flush_caches) {
      if (scratch_ == 0) cuda("cuMemAlloc_v2", &scratch_, eviction_bytes_);
      cuda("cuMemsetD32Async", scratch_, 1U, eviction_bytes_ / sizeof(uint32_t), stream_);
    }
    cuda("cuStreamSynchronize", stream_);
    const HostClock clock;
    cuda("cuLaunchHostFunc", stream_, &hold, Handle{});
    const double device_ms = time_on_stream([this] { multiply(); });
    return {device_ms, clock.milliseconds()};
  }

  Sample time_end_to_end(const BoundLaunch& /*launch*/, float poison, TransferMode mode) override {
    if (mode != TransferMode::pageable)
      throw KernelFault(Cause::unsupported,
                        "cuBLAS can be timed end to end only with --end-to-end pageable");
    cuda("cuMemsetD32Async", buffers_[kC], std::bit_cast<uint32_t>(poison), c_.size(), stream_);
    cuda("cuStreamSynchronize", stream_);
    const HostClock clock;
    upload();
    multiply();
    download();
    cuda("cuStreamSynchronize", stream_);
    const double ms = clock.milliseconds();
    return {ms, ms};
  }

  double fetch_result() override {
    release(scratch_);
    return time_on_stream([this] { download(); });
  }

  void unload() override {
    for (DevicePointer& buffer : buffers_) release(buffer);
    inputs_ = {};
  }

 private:
  template <class... Arguments>
  void cuda(const char* name, Arguments... arguments) const {
    checked(driver_, name, arguments...);
  }

  void release(DevicePointer& buffer) const {
    if (buffer != 0) cuda("cuMemFree_v2", std::exchange(buffer, 0));
  }

  void upload() const {
    for (const Matrix matrix : {kA, kB}) {
      cuda("cuMemcpyHtoDAsync_v2", buffers_[matrix], inputs_[matrix].data(),
           inputs_[matrix].size_bytes(), stream_);
    }
  }

  void download() const {
    cuda("cuMemcpyDtoHAsync_v2", c_.data(), buffers_[kC], c_.size_bytes(), stream_);
  }

  // CUDA and OpenCL may number the cards differently.
  int same_card_as(const cl::Device& device) const {
    int count = 0;
    cuda("cuDeviceGetCount", &count);
    Uuid wanted{};
    clGetDeviceInfo(device(), CL_DEVICE_UUID_KHR, wanted.size(), wanted.data(), nullptr);
    for (int ordinal = 0; ordinal < count; ordinal++) {
      int card = 0;
      Uuid uuid{};
      cuda("cuDeviceGet", &card, ordinal);
      cuda("cuDeviceGetUuid", uuid.data(), card);
      if (count == 1 || uuid == wanted) return card;
    }
    throw KernelFault(Cause::unsupported,
                      "CUDA does not list this card; check CUDA_VISIBLE_DEVICES");
  }

  template <class Work>
  double time_on_stream(const Work& work) {
    cuda("cuEventRecord", start_, stream_);
    work();
    cuda("cuEventRecord", stop_, stream_);
    cuda("cuEventSynchronize", stop_);
    float ms = 0;
    cuda("cuEventElapsedTime", &ms, start_, stop_);
    return ms;
  }

  // cuBLAS is column-major, so it computes the transpose: B' * A'.
  void multiply() const {
    const int transposes_a = int{problem_.transpose_a};
    const int transposes_b = int{problem_.transpose_b};
    const int lda = int(problem_.a.leading);
    const int ldb = int(problem_.b.leading);
    const float alpha = 1;
    const float beta = 0;
    const auto [m, n, k, batch] = problem_.shape;
    const auto [a, b, c] = buffers_;
    if (batch == 1) {
      checked(cublas_, "cublasSgemm_v2", handle_, transposes_b, transposes_a, int(n), int(m),
              int(k), &alpha, b, ldb, a, lda, &beta, c, int(n));
    } else {
      checked(cublas_, "cublasSgemmStridedBatched", handle_, transposes_b, transposes_a, int(n),
              int(m), int(k), &alpha, b, ldb, k * n, a, lda, m * k, &beta, c, int(n), m * n,
              int(batch));
    }
  }

  PeerLibrary driver_;
  PeerLibrary cublas_;
  size_t eviction_bytes_;
  Handle stream_ = nullptr;
  Handle start_ = nullptr;
  Handle stop_ = nullptr;
  Handle handle_ = nullptr;
  Problem problem_;
  StoredInputs inputs_;
  std::span<float> c_;
  std::array<DevicePointer, 3> buffers_{};
  DevicePointer scratch_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_cublas_backend(const cl::Device& device) {
  if (!is_nvidia(inspect_device(device))) {
    throw KernelFault(Cause::unsupported,
                      "cuBLAS needs an NVIDIA device; choose one with --device");
  }
  // Either could turn tensor cores on behind the math mode.
  setenv("NVIDIA_TF32_OVERRIDE", "0", 1);
  unsetenv("CUBLAS_EMULATE_SINGLE_PRECISION");
  return std::make_unique<CublasBackend>(device);
}

}  // namespace sgemm
