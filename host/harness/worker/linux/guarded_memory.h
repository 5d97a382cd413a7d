#pragma once

#include <array>
#include <span>

#include "harness/worker/linux/reservation.h"

namespace sgemm {

// The red zones of a buffer of host code. The second holds 256 rows of 4096 floats.
enum Side { kBefore, kAfter };
inline constexpr std::array kSides = {kBefore, kAfter};
constexpr std::array<int64_t, 2> kZoneBytes = {kRedZoneBytes, 4 * kRedZoneBytes};

// Zeroed memory between two red zones, in a wide inaccessible reservation. Unlike a GuardedMatrix,
// it lets a kernel that strays into a red zone go on, so that its values can be judged too.
class GuardedMemory {
 public:
  // Throws MachineError if the memory cannot be had.
  GuardedMemory(int64_t words, int64_t alignment_bytes);
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;
  ~GuardedMemory();

  float* data() const { return data_.data(); }

  // Fills the red zones, and from then on notes any access to their whole pages. An access beyond
  // them is sent to the parent as an overrun, and ends the process.
  void watch(float filler);
  bool was_touched(Side side) const;
  // As much of a red zone as may have changed. It adjoins the data.
  std::span<const float> exposed(Side side) const;

  // Drivers install handlers of their own, so call it just before a launch.
  static void catch_faults();

  struct Watch;

 private:
  int64_t padded_;  // the bytes from the data's start to the page's end
  Reservation reservation_;
  std::array<std::span<float>, 2> zones_;  // their whole pages
  std::span<float> data_;
  Watch* watch_ = nullptr;
};

}  // namespace sgemm
