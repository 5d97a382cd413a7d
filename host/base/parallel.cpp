#include "base/parallel.h"

#include <algorithm>
#include <thread>
#include <vector>

#include "base/affinity.h"

namespace sgemm {

int processor_count() {
  if (const int64_t allowed = Cores().count(); allowed > 0) return int(allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void parallel_ranges(int64_t count, int64_t item_cost,
                     const std::function<void(int64_t, int64_t)>& work) {
  constexpr double kCostWorthAThread = 3e5;
  const double worthwhile = double(count) * double(item_cost) / kCostWorthAThread;
  const auto parts = static_cast<int64_t>(
      std::max(1.0, std::min({worthwhile, double(count), double(processor_count())})));
  std::vector<std::jthread> helpers;
  for (int64_t part = 1; part < parts; part++) {
    helpers.emplace_back(work, count * part / parts, count * (part + 1) / parts);
  }
  work(0, count / parts);
}

void side_by_side(size_t count, const std::function<void(size_t, const std::atomic<bool>&)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr first;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (size_t i = 0; i < count; i++) {
    threads.emplace_back([&, i] {
      try {
        work(i, failed);
      } catch (...) {
        if (!failed.exchange(true)) first = std::current_exception();
      }
    });
  }
  threads.clear();
  if (first) std::rethrow_exception(first);
}

}  // namespace sgemm
