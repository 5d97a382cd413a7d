#pragma once

#include <cstdint>
#include <functional>

namespace sgemm {

// The processors that this process may use.
int processor_count();

// Calls work(first, last) on ranges that together make [0, count), on several threads where that
// pays. `item_cost` is roughly the arithmetic operations of one item. `work` must not throw.
void parallel_ranges(int64_t count, int64_t item_cost,
                     const std::function<void(int64_t, int64_t)>& work);

}  // namespace sgemm
