#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/device_info.h"
#include "base/shape.h"
#include "engine/manifest/expression.h"
#include "engine/manifest/manifest.h"
#include "harness/launch/roles.h"
#include "harness/launch/signature.h"

namespace sgemm {

// For each Matrix, whether the kernel wants it column by column.
using Storage = std::array<bool, 3>;

Storage storage_of(const Manifest& manifest);

// The input that is stored the other way round from C, if just one is.
std::optional<Matrix> transposed_input(const Storage& by_columns);

// How to call a kernel on any shape.
struct Launch {
  Signature signature;
  Roles arguments;
  Storage by_columns{};
  std::vector<std::string> local;  // empty: the driver chooses
  std::vector<std::string> global;
};

// An exact grid is never rounded up: on each shape, its work-group is the greatest divisor of the
// `nominal` one that divides the grid.
Launch on_exact_grid(Launch launch, const std::vector<std::string>& nominal);
bool has_exact_grid(const Launch& launch);

// The number that one dimension of a local size is, or is at most on an exact grid.
std::optional<int64_t> nominal_size(std::string_view local);

struct Argument {
  enum class Kind { matrix, int32, int64, real, local_bytes, real_bits };
  Kind kind = Kind::matrix;
  int64_t value = 0;  // a Matrix, for Kind::matrix; a float's bits, for Kind::real_bits
};

// A Launch on one shape.
struct BoundLaunch {
  std::string entry;
  std::vector<Argument> arguments;
  Storage by_columns{};
  std::vector<int64_t> local;
  std::vector<int64_t> global;
};

// The constants, with M, N, K, lda, ldb, ldc, alpha and beta.
Variables launch_variables(Variables constants, const Shape& shape, const Storage& by_columns);

// The manifest that asks for this launch.
Manifest to_manifest(const Launch& launch);

// The global size is rounded up to whole work-groups. Throws a `refused` KernelFault if the
// arguments do not suit the signature, or a size is not positive.
BoundLaunch bind_launch(const Launch& launch, const Variables& constants, const Shape& shape);

// Throws a `refused` KernelFault for a launch past the device's limits. Some drivers abort on one.
void require_within_limits(const Signature& signature, const BoundLaunch& launch,
                           const DeviceInfo& device);

// "16x16"
std::string format_range(const std::vector<int64_t>& sizes);

// The options that ask for this launch.
std::string to_options(const Launch& launch);

}  // namespace sgemm
