#pragma once

#include <array>
#include <string>
#include <vector>

#include "harness/launch/launch.h"

namespace sgemm {

struct Argument {
  enum class Kind { buffer, integer, integer_in_buffer, real, local_bytes };
  Kind kind = Kind::buffer;
  // For a buffer, it is a Matrix or else counts on among the temporary ones. A real is its bits.
  int64_t value = 0;
  int bytes = 0;  // of an integer
};

struct BoundStep {
  std::string entry;
  std::vector<Argument> arguments;
  std::vector<int64_t> local;
  std::vector<int64_t> global;
};

struct BoundBuffer {
  std::string name;
  int64_t floats = 0;
};

// A Launch on one shape. The copies that pad it are among its steps.
struct BoundLaunch : BoundStep {
  Storage by_columns{};
  std::vector<BoundBuffer> buffers;
  std::vector<BoundStep> before;
  std::vector<BoundStep> after;

  // All of them in their order, with the one that multiplies.
  std::vector<BoundStep> steps() const;
};

// What the caller of a product gives besides its shape.
struct BlasArguments {
  float alpha = 1;
  float beta = 0;
  std::array<int64_t, 3> gaps{};  // between the end of each matrix's line and the next line
};

// Each global size is rounded up to whole work-groups. Throws a `refused` KernelFault if the
// arguments do not suit a signature, or a size is not positive.
BoundLaunch bind_launch(const Launch& launch, const Variables& constants, const Shape& shape,
                        const BlasArguments& given = {});

// These throw a `refused` KernelFault for a launch past the device's limits. Some drivers abort on
// one.
void require_within_limits(const Signature& signature, const BoundStep& step,
                           const DeviceInfo& device);
void require_all_within_limits(const Launch& launch, const BoundLaunch& bound,
                               const DeviceInfo& device);

}  // namespace sgemm
