#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace sgemm {

// The processors that this process may use.
int processor_count();

// Calls work(first, last) on ranges that together make [0, count), on several threads where that
// pays. `item_cost` is roughly the arithmetic operations of one item. `work` must not throw.
void parallel_ranges(int64_t count, int64_t item_cost,
                     const std::function<void(int64_t, int64_t)>& work);

// Calls work(i, failed) for each i below `count`, each on a thread of its own. `failed` turns true
// once one of them has thrown, and that is thrown from here when all have ended.
void side_by_side(size_t count, const std::function<void(size_t, const std::atomic<bool>&)>& work);

}  // namespace sgemm
