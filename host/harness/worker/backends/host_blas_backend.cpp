// Runs a BLAS on the host's memory, timed by the host's clock.

#include <algorithm>

#include "base/affinity.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "engine/device/discovery.h"
#include "harness/worker/backends/backend.h"
#include "harness/worker/backends/host_blas.h"
#include "harness/worker/backends/transposing.h"

namespace sgemm {
namespace {

// The Fortran routines, which all of them have. An integer is passed by its address, so one of 64
// bits suits a library of either width.
using Integer = const int64_t*;
using Sgemm = void(const char*, const char*, Integer, Integer, Integer, const float*, const float*,
                   Integer, const float*, Integer, const float*, float*, Integer);
using StridedSgemm = void(const char*, const char*, Integer, Integer, Integer, const float*,
                          const float*, Integer, Integer, const float*, Integer, Integer,
                          const float*, float*, Integer, Integer, Integer);

class HostBlasBackend : public Backend {
 public:
  // As many threads as a CPU device has, so that the two compare like with like.
  HostBlasBackend(Engine engine, const DeviceInfo& device)
      : blas_(open_host_blas(engine, device.kind == DeviceKind::cpu ? int(device.compute_units)
                                                                    : processor_count())),
        sgemm_(blas_.library.function<Sgemm>("sgemm_")),
        // OpenBLAS 0.3.34 has one too, which crashes on small matrices.
        strided_(engine == Engine::mkl
                     ? blas_.library.function_if_any<StridedSgemm>("sgemm_batch_strided_")
                     : nullptr) {}

  std::string settings() override {
    return blas_.description + (takes_whole_batch_ ? ", its batched routine" : "") +
           ", timed by the host's clock";
  }

  double load(const Load& load, const HostMatrices& matrices) override {
    problem_ = stored_problem(load.shape, load.by_columns);
    inputs_ = {problem_, matrices[kA]->values(), matrices[kB]->values()};
    c_ = matrices[kC]->values();
    takes_whole_batch_ =
        load.shape.batch > 1 && strided_ != nullptr && least_ms(true) < least_ms(false);
    return 0;
  }

  Sample time_call(const BoundLaunch& /*launch*/, float poison, bool flush_caches) override {
    std::ranges::fill(c_, poison);
    if (flush_caches) evict_caches();
    pin_own_threads();
    const double ms = multiply(takes_whole_batch_);
    return {ms, ms};
  }

  double fetch_result() override {
    scratch_ = std::vector<uint32_t>();
    return 0;
  }

  // The library may start more threads for the next product.
  void unload() override {
    inputs_ = {};
    cores_.unpin(std::exchange(pinned_, {}));
  }

 private:
  // As PoCL's are. A library that keeps no threads would start them all on the caller's core.
  void pin_own_threads() {
    Threads own = without(threads_beside(getpid()), drivers_threads_);
    if (own.size() < 2 || std::ssize(own) > cores_.count() || own == pinned_) return;
    cores_.pin(own);
    pinned_ = std::move(own);
  }

  // Returns its time. A row-major C is the column-major product of B and A.
  double multiply(bool whole_batch) const {
    const auto [m, n, k, batch] = problem_.shape;
    const char* of_a = problem_.transpose_a ? "T" : "N";
    const char* of_b = problem_.transpose_b ? "T" : "N";
    const int64_t a_floats = m * k, b_floats = k * n, c_floats = m * n;
    const float alpha = 1, beta = 0;
    const HostClock clock;
    if (whole_batch) {
      strided_(of_b, of_a, &n, &m, &k, &alpha, inputs_[kB].data(), &problem_.b.leading, &b_floats,
               inputs_[kA].data(), &problem_.a.leading, &a_floats, &beta, c_.data(), &n, &c_floats,
               &batch);
    }
    for (int64_t i = 0; i < batch && !whole_batch; i++) {
      sgemm_(of_b, of_a, &n, &m, &k, &alpha, &inputs_[kB][i * b_floats], &problem_.b.leading,
             &inputs_[kA][i * a_floats], &problem_.a.leading, &beta, &c_[i * c_floats], &n);
    }
    return clock.milliseconds();
  }

  double least_ms(bool whole_batch) const {
    return std::min({multiply(whole_batch), multiply(whole_batch), multiply(whole_batch)});
  }

  void evict_caches() {
    cores_.unpin(std::exchange(pinned_, {}));
    scratch_.resize(eviction_bytes(sysconf(_SC_LEVEL3_CACHE_SIZE)) / sizeof(uint32_t));
    parallel_ranges(std::ssize(scratch_), 1, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; i++) scratch_[i]++;
    });
  }

  Cores cores_;
  Threads drivers_threads_ = without(threads_beside(getpid()), {getpid()});
  Threads pinned_;
  HostBlas blas_;
  Sgemm* sgemm_;
  StridedSgemm* strided_;
  bool takes_whole_batch_ = false;
  Problem problem_;
  StoredInputs inputs_;
  std::span<float> c_;
  std::vector<uint32_t> scratch_;
};

}  // namespace

std::unique_ptr<Backend> make_host_blas_backend(const cl::Device& device, Engine engine) {
  return std::make_unique<HostBlasBackend>(engine, inspect_device(device));
}

}  // namespace sgemm
