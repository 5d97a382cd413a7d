#include "harness/worker/backends/backend.h"

#include <algorithm>

namespace sgemm {

std::unique_ptr<Backend> make_backend(const Build& build, const cl::Device& device) {
  switch (build.engine) {
    case Engine::fast:
    case Engine::split:
    case Engine::automatic:
      return make_library_backend(device, build);
    case Engine::clblast:
      return make_clblast_backend(device, build.parameters);
    case Engine::openblas:
    case Engine::mkl:
    case Engine::blis:
      return make_host_blas_backend(device, build.engine);
    case Engine::cublas:
      return make_cublas_backend(device);
    case Engine::trace:
      return make_trace_backend(device, build.trace);
    default:
      return make_file_backend(device, build);
  }
}

int64_t eviction_bytes(int64_t cache_bytes) {
  return round_up(std::clamp(2 * cache_bytes, 64 * kMebibyte, 1024 * kMebibyte), kMebibyte);
}

}  // namespace sgemm
