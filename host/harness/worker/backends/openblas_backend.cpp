// Runs OpenBLAS on the host's memory, timed by the host's clock.

#include <algorithm>

#include "base/clock.h"
#include "base/files.h"
#include "base/format.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "engine/device/discovery.h"
#include "harness/worker/backends/backend.h"
#include "harness/worker/backends/peer_library.h"
#include "harness/worker/backends/transposing.h"

namespace sgemm {
namespace {

constexpr const char* kCoreVariable = "OPENBLAS_CORETYPE";

PeerLibrary open_openblas() {
  return {{"libopenblas.so.0", "libopenblas.so"}, "install it with: sudo apt install libopenblas0"};
}

// On a CPU newer than itself, OpenBLAS falls back to narrower kernels than the CPU can run, and
// would be an unfair peer. This names the right ones, or is empty.
std::string better_core([[maybe_unused]] const std::string& chosen) {
#ifdef __x86_64__
  const bool chose_sse =
      contains("Prescott Katmai Core2 Nehalem Sandybridge Barcelona Opteron", chosen);
  const bool chose_avx2 = chosen == "Haswell" || chosen == "Zen";
  if ((chose_sse || chose_avx2) && __builtin_cpu_supports("avx512vl") != 0) return "SkylakeX";
  if (chose_sse && __builtin_cpu_supports("avx2") != 0) return "Haswell";
#endif
  return "";
}

class OpenBlasBackend : public Backend {
 public:
  explicit OpenBlasBackend(const DeviceInfo& device)
      : core_forced_(!environment_variable(kCoreVariable).empty()), library_(open_openblas()) {
    const std::string better = better_core(library_.call<const char*>("openblas_get_corename"));
    if (!core_forced_ && !better.empty()) {
      library_.close();
      setenv(kCoreVariable, better.c_str(), 1);
      library_ = open_openblas();
    }
    // As many threads as a CPU device has, so that the two compare like with like.
    library_.call<void>("openblas_set_num_threads", device.kind == DeviceKind::cpu
                                                        ? int(device.compute_units)
                                                        : processor_count());
  }

  std::string settings() override {
    const std::vector<std::string> words =
        split(library_.call<const char*>("openblas_get_config"), ' ');
    return formatted("version {}, {} kernels{}, {} threads, timed by the host's clock", words.at(1),
                     library_.call<const char*>("openblas_get_corename"),
                     core_forced_ ? formatted(" (forced by {})", kCoreVariable) : "",
                     library_.call("openblas_get_num_threads"));
  }

  double load(const Load& load, const HostMatrices& matrices) override {
    problem_ = stored_problem(load.shape, load.by_columns);
    inputs_ = {problem_, matrices[kA]->values(), matrices[kB]->values()};
    c_ = matrices[kC]->values();
    return 0;
  }

  Sample time_call(const BoundLaunch& /*launch*/, float poison, bool flush_caches) override {
    constexpr int kRowMajor = 101;
    constexpr int kAsItIs = 111;
    const auto [m, n, k, batch] = problem_.shape;
    std::ranges::fill(c_, poison);
    if (flush_caches) evict_caches();
    const HostClock clock;
    for (int64_t i = 0; i < batch; i++) {
      library_.call<void>("cblas_sgemm", kRowMajor, kAsItIs + int{problem_.transpose_a},
                          kAsItIs + int{problem_.transpose_b}, int(m), int(n), int(k), 1.0F,
                          &inputs_[kA][i * m * k], int(problem_.a.leading), &inputs_[kB][i * k * n],
                          int(problem_.b.leading), 0.0F, &c_[i * m * n], int(n));
    }
    const double ms = clock.milliseconds();
    return {ms, ms};
  }

  double fetch_result() override {
    scratch_ = std::vector<uint32_t>();
    return 0;
  }

  void unload() override { inputs_ = {}; }

 private:
  void evict_caches() {
    scratch_.resize(eviction_bytes(sysconf(_SC_LEVEL3_CACHE_SIZE)) / sizeof(uint32_t));
    parallel_ranges(std::ssize(scratch_), 1, [&](int64_t first, int64_t last) {
      for (int64_t i = first; i < last; i++) scratch_[i]++;
    });
  }

  bool core_forced_;
  PeerLibrary library_;
  Problem problem_;
  StoredInputs inputs_;
  std::span<float> c_;
  std::vector<uint32_t> scratch_;
};

}  // namespace

std::unique_ptr<Backend> make_openblas_backend(const cl::Device& device) {
  return std::make_unique<OpenBlasBackend>(inspect_device(device));
}

}  // namespace sgemm
