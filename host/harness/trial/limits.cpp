#include "harness/trial/limits.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

void require_at_most(const Shape& shape, std::string_view what, double needed,
                     std::string_view holder, int64_t held) {
  if (needed <= double(held)) return;
  throw InputError(formatted("{} is too large: {} {}, and {} {}; use a smaller size",
                             to_string(shape), what, format_bytes(needed), holder,
                             format_bytes(double(held))));
}

// --timeout is for the kernels on trial. A short one must not cost the run its baseline.
double limit(const Candidate& candidate, const Settings& settings, double usual) {
  if (!settings.timeout_seconds) return usual;
  return candidate.is_third_party() ? std::max(*settings.timeout_seconds, usual)
                                    : *settings.timeout_seconds;
}

constexpr double kLibraryBuildSeconds = 300;

}  // namespace

void require_indexable(const Shape& shape) {
  for (const Matrix matrix : kMatrices) {
    const double elements = shape.rough_elements(matrix);
    if (elements > double(kMaxSize)) {
      throw InputError(
          formatted("{} is too large: {} would have {:.4g} elements, and the limit is {}, as "
                    "kernels index with int; use a smaller size",
                    to_string(shape), name_of(matrix), elements, kMaxSize));
    }
  }
}

void require_room(const Shape& shape, const DeviceInfo& device, int64_t host_bytes) {
  require_indexable(shape);
  for (const Matrix matrix : kMatrices) {
    require_at_most(shape, formatted("{} needs", name_of(matrix)),
                    double(shape.elements(matrix) * kFloatBytes + 2 * kRedZoneBytes),
                    "the device's largest buffer is", device.max_buffer_bytes);
  }
  // CLBlast may copy all three, and the host keeps a second C to compare with.
  require_at_most(shape, "it needs", 2 * double(shape.bytes()), "the device has",
                  device.memory_bytes);
  const double on_host = (device.shares_host_memory ? 2 : 1) * double(shape.bytes()) +
                         double(shape.elements(kC) * kFloatBytes);
  require_at_most(shape, "it needs", on_host, "the host has free", host_bytes);
}

bool fits_whole(const Shape& shape, const DeviceInfo& device) {
  try {
    require_room(shape, device, INT64_MAX);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

void require_host_room(const Shape& shape, int64_t host_bytes) {
  constexpr double kWorkersBytes = 1536 * kMebibyte;
  const double elements =
      shape.rough_elements(kA) + shape.rough_elements(kB) + 2 * shape.rough_elements(kC);
  require_at_most(shape, "it needs",
                  kFloatBytes * elements + std::min(kWorkersBytes, kFloatBytes * elements),
                  "the host has free", host_bytes);
}

bool all_fit_at_once(const Shape& shape, const DeviceInfo& device, size_t workers) {
  // An integrated GPU's copies are host memory, so they may not pile up either.
  constexpr double kSmallBytes = 64 * kMebibyte;
  const double needed = double(workers + 1) * double(shape.bytes());
  return needed <= (device.shares_host_memory ? kSmallBytes : double(device.memory_bytes) / 2);
}

double build_limit_seconds(const Candidate& candidate, const Settings& settings) {
  return limit(candidate, settings, candidate.is_third_party() ? kLibraryBuildSeconds : 60);
}

double launch_limit_seconds(const Candidate& candidate, const Settings& settings,
                            const Shape& shape, std::optional<double> expected_seconds) {
  // Libraries compile inside their first call.
  const double start_up =
      candidate.is_library() || candidate.is_third_party() ? kLibraryBuildSeconds : 15;
  // Caches make a large shape slower for its size than a small one, tenfold at times.
  const double slowest_flops = settings.device.kind == DeviceKind::cpu ? 2e7 : 1e9;
  const double work = expected_seconds ? 50 * *expected_seconds : shape.flops() / slowest_flops;
  return limit(candidate, settings, start_up + work);
}

double Pace::limit_seconds(const Candidate& candidate, const Settings& settings,
                           const Shape& shape) const {
  constexpr double kTellingSeconds = 0.02;  // a shorter call is mostly latency
  const double usual = launch_limit_seconds(candidate, settings, shape, {});
  if (flops == 0) return usual;
  const double paced =
      launch_limit_seconds(candidate, settings, shape, seconds * shape.flops() / flops);
  // A submission cannot earn itself more time by being slow.
  return settings.sandbox || seconds < kTellingSeconds ? std::min(usual, paced) : paced;
}

}  // namespace sgemm
