#pragma once

#include <optional>
#include <string>

namespace sgemm {

// Where the work of a call of `split` was done. A call in panels may have gone both ways.
struct Route {
  // As in kernels/split/status.cl. Each but the last is a reason for passing the tensor cores
  // over.
  enum Bit { kNotFinite = 1, kSubnormal = 2, kExtremeScale = 4, kWideRange = 8, kTensorCores = 16 };

  int bits = 0;
  // The share of C that was computed in FP32. Stored outcomes of format 1 do not have it.
  std::optional<double> repaired;

  bool used_tensor_cores() const { return (bits & kTensorCores) != 0; }
  // "fp16x3" for the tensor cores, "fp32" if they were passed over, "mixed", or "" if `split`
  // multiplied nothing.
  std::string name() const;
  // Why they were passed over; empty if they were not.
  std::string reason() const;
};

}  // namespace sgemm
