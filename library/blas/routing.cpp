#include "blas/routing.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "drop_in/next_library.h"
#include "drop_in/settings.h"
#include "drop_in/tally.h"

namespace sgemm {
namespace {

// The sides of the smallest cubes for which the device is worth its latency and the copies.
constexpr int64_t kSideAgainstBlas = 512;
constexpr int64_t kSideAgainstLoops = 48;

// The parent may have started OpenCL without us, so no child can count on it.
std::atomic<bool> forked = false;
std::atomic<bool> given_up = false;

__attribute__((constructor)) void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = true; });
}

// As much work as that cube, and at least half as much of it for each float that is copied.
bool pays(const BlasCall& call, bool has_next_blas) {
  static const std::optional<int64_t> asked = read_count("SGEMM_BLAS_MIN_SIZE");
  const auto side = double(asked.value_or(has_next_blas ? kSideAgainstBlas : kSideAgainstLoops));
  const double m = call.m;
  const double n = call.n;
  const double k = call.k;
  return call.alpha != 0 && m * n * k >= side * side * side &&
         m * n * k >= side / 6 * (m * k + k * n + m * n);
}

sgemm_status multiply_on_device(const BlasCall& call) {
  const sgemm_status status = sgemm_gemm_host(
      call.layout, call.transpose_a, call.transpose_b, call.m, call.n, call.k, call.alpha, call.a,
      call.lda, call.b, call.ldb, call.beta, call.c, call.ldc, SGEMM_DEFAULT);
  const bool used_device = call.m > 0 && call.n > 0 && call.k > 0 && call.alpha != 0;
  cl_device_id device = nullptr;
  if (status == SGEMM_SUCCESS && used_device && is_verbose() &&
      sgemm_host_device(&device) == SGEMM_SUCCESS)
    announce_device(device);
  return status;
}

// A device that is short of memory may do for the next call. Other faults would only come again.
void take_note_of(sgemm_status status, bool has_next_blas) {
  static std::atomic<bool> warned = false;
  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_HOST_MEMORY)
    given_up = true;
  const bool expected = status == SGEMM_NO_DEVICE && has_next_blas;
  if ((is_verbose() || !expected) && !warned.exchange(true)) {
    say("multiplying %s instead: %s", has_next_blas ? "by the next BLAS" : "by slow loops",
        sgemm_error_message());
  }
}

}  // namespace

bool multiply_here(const BlasCall& call, bool has_next_blas) {
  if (!may_hand_over() || (!forked && !given_up && pays(call, has_next_blas))) {
    const sgemm_status status = multiply_on_device(call);
    if (status == SGEMM_SUCCESS) return true;
    if (!may_hand_over() || (status == SGEMM_PARTIAL_RESULT && call.beta != 0)) {
      say("cannot go on%s: %s", may_hand_over() ? "" : ", as SGEMM_HANDOVER is off",
          sgemm_error_message());
      std::abort();
    }
    take_note_of(status, has_next_blas);
  }
  if (!has_next_blas) multiply_by_loops(call);
  return !has_next_blas;
}

}  // namespace sgemm
