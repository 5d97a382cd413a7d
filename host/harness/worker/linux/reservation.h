#pragma once

#include <memory>

#include "harness/worker/linux/shared_matrix.h"

namespace sgemm {

// Inaccessible address space, which reaches far to each side of the bytes at `middle`.
struct Reservation {
  // Throws MachineError if it cannot be had.
  explicit Reservation(int64_t bytes);

  std::span<const char> all() const {
    return {static_cast<const char*>(whole.get()), whole.get_deleter().bytes};
  }

  std::unique_ptr<void, Unmap> whole;
  char* middle = nullptr;
};

// Safe in a signal handler.
template <class Element>
bool lies_in(const void* address, std::span<Element> range) {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(range.data()) <
         range.size_bytes();
}

}  // namespace sgemm
