#include "harness/worker/linux/reservation.h"

#include <sys/mman.h>

#include "base/error.h"
#include "base/files.h"

namespace sgemm {

Reservation::Reservation(int64_t bytes) : whole(nullptr, Unmap{0}) {
  // 16 GiB is as far as a 32-bit index reaches. Less must do under a limit on address space.
  for (int64_t guard = int64_t{16} << 30; guard >= kRedZoneBytes; guard /= 128) {
    const size_t size = bytes + 2 * guard;
    void* const start =
        mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) continue;
    whole = {start, Unmap{size}};
    middle = static_cast<char*>(start) + guard;
    return;
  }
  throw MachineError("a worker cannot reserve addresses for a matrix: " + last_system_error());
}

}  // namespace sgemm
