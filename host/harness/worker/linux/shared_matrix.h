#pragma once

#include <memory>
#include <span>

#include "base/descriptor.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// How a matrix lies in whole pages, so that its guarded end meets a page boundary.
struct PageLayout {
  PageLayout(int64_t count, GuardedEnd guarded_end);

  // The rest of the page at the unguarded end.
  std::span<float> slack(std::span<float> pages) const {
    return first > 0 ? pages.first(first) : pages.subspan(elements);
  }

  int64_t elements;
  int64_t bytes;  // of all the pages
  int64_t first;  // the matrix's first element, in floats from the start
};

struct Unmap {
  size_t bytes;
  void operator()(void* address) const;
};

// The parent's side of a matrix that workers map.
class SharedMatrix {
 public:
  // Throws MachineError if the memory cannot be had.
  SharedMatrix(const PageLayout& layout, bool workers_may_write);

  std::span<float> values() const { return values_; }
  int descriptor() const { return file_.get(); }

 private:
  Descriptor file_;
  std::unique_ptr<void, Unmap> pages_;
  std::span<float> values_;
};

}  // namespace sgemm
