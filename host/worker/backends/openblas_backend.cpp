// Runs OpenBLAS on the host's memory, timed by the host's clock.

#include <algorithm>

#include "core/clock.h"
#include "core/format.h"
#include "core/parallel.h"
#include "core/strings.h"
#include "device/discovery.h"
#include "worker/backends/backend.h"
#include "worker/backends/peer_library.h"

namespace sgemm {
namespace {

class OpenBlasBackend : public Backend {
 public:
  explicit OpenBlasBackend(const DeviceInfo& device)
      : library_({"libopenblas.so.0", "libopenblas.so"},
                 "install it with: sudo apt install libopenblas0") {
    // As many threads as a CPU device has, so that the two compare like with like.
    library_.call<void>("openblas_set_num_threads", device.kind == DeviceKind::cpu
                                                        ? int(device.compute_units)
                                                        : processor_count());
  }

  std::string settings() const override {
    const std::vector<std::string> words =
        split(library_.call<const char*>("openblas_get_config"), ' ');
    return formatted("version {}, {} kernels, {} threads, timed by the host's clock", words.at(1),
                     library_.call<const char*>("openblas_get_corename"),
                     library_.call("openblas_get_num_threads"));
  }

  double load(const Load& load, const HostMatrices& matrices) override {
    shape_ = load.shape;
    matrices_ = &matrices;
    return 0;
  }

  Sample time_call(const BoundLaunch& /*launch*/, float poison, bool flush_caches) override {
    constexpr int kRowMajor = 101;
    constexpr int kAsItIs = 111;
    const auto [m, n, k, batch] = shape_;
    const float* a = (*matrices_)[kA]->values().data();
    const float* b = (*matrices_)[kB]->values().data();
    const std::span<float> c = (*matrices_)[kC]->values();
    std::fill(c.begin(), c.end(), poison);
    if (flush_caches) evict_caches();
    const HostClock clock;
    for (int64_t i = 0; i < batch; i++) {
      library_.call<void>("cblas_sgemm", kRowMajor, kAsItIs, kAsItIs, int(m), int(n), int(k), 1.0F,
                          a + i * m * k, int(k), b + i * k * n, int(n), 0.0F, &c[i * m * n],
                          int(n));
    }
    const double ms = clock.milliseconds();
    return {ms, ms};
  }

  double fetch_result() override {
    scratch_ = std::vector<uint32_t>();
    return 0;
  }

 private:
  void evict_caches() {
    scratch_.resize(eviction_bytes(sysconf(_SC_LEVEL3_CACHE_SIZE)) / sizeof(uint32_t));
    parallel_ranges(std::ssize(scratch_), 1, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; i++) scratch_[i]++;
    });
  }

  PeerLibrary library_;
  Shape shape_;
  const HostMatrices* matrices_ = nullptr;
  std::vector<uint32_t> scratch_;
};

}  // namespace

std::unique_ptr<Backend> make_openblas_backend(const cl::Device& device) {
  return std::make_unique<OpenBlasBackend>(inspect_device(device));
}

}  // namespace sgemm
