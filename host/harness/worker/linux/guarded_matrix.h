#pragma once

#include <memory>
#include <span>

#include "harness/worker/linux/reservation.h"

namespace sgemm {

// A worker's mapping of a matrix, in the middle of a wide inaccessible reservation.
class GuardedMatrix {
 public:
  // Maps the parent's matrix, or private memory if `descriptor` is -1. Only C and private memory
  // are writable.
  GuardedMatrix(Matrix matrix, const PageLayout& layout, int descriptor);
  GuardedMatrix(const GuardedMatrix&) = delete;
  GuardedMatrix& operator=(const GuardedMatrix&) = delete;
  ~GuardedMatrix();

  std::span<float> values() const { return pages_.subspan(layout_.first, layout_.elements); }
  void make_read_only();

  // The rest of the page at the unguarded end is a small red zone.
  void fill_slack();
  // Throws an `unsafe` KernelFault if that was written to.
  void audit_slack() const;

  // From now on, a fault in any GuardedMatrix is sent to the parent before the process ends.
  // Drivers install handlers of their own, so call it just before a launch.
  static void report_faults();
  // Safe in a signal handler.
  static std::optional<GuardHit> locate(const void* address);

 private:
  Matrix matrix_;
  PageLayout layout_;
  Reservation reservation_;
  std::span<float> pages_;
};

using HostMatrices = std::array<std::unique_ptr<GuardedMatrix>, 3>;

}  // namespace sgemm
