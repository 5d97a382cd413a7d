#pragma once

#include <atomic>
#include <vector>

#include "harness/trial/trial.h"
#include "harness/verify/inputs.h"
#include "harness/worker/linux/shared_matrix.h"

namespace sgemm {

constexpr int64_t kWidestVectorBytes = 64;

// A, B and C of one workload, in memory that all the workers map.
class Operands {
 public:
  Operands(const Workload& workload, GuardedEnd guarded_end);

  // No other operands of this process have it.
  uint64_t id() const { return id_; }
  const Shape& shape() const { return shape_; }
  // Which of them a kernel is to be given by columns. Here, all lie by rows.
  const Storage& transposed() const { return transposed_; }
  GuardedEnd guarded_end() const { return guarded_end_; }
  Inputs inputs() const { return {shape_, matrices_[kA].values(), matrices_[kB].values()}; }
  std::span<const float> c() const { return matrices_[kC].values(); }
  // For a check that lays the matrices out itself.
  std::span<float> values(Matrix matrix) { return matrices_[matrix].values(); }
  std::vector<int> descriptors() const;
  // So that no result in C reaches the next worker.
  void wipe_c() const;

  // Whether each matrix starts where a driver's own buffer could.
  bool aligned() const;

 private:
  static inline std::atomic<uint64_t> latest_id_ = 0;

  uint64_t id_ = ++latest_id_;
  Shape shape_;
  Storage transposed_;
  GuardedEnd guarded_end_;
  std::vector<SharedMatrix> matrices_;
};

}  // namespace sgemm
