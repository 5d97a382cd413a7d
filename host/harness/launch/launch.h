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

// A launch that comes before or after the one that multiplies.
struct Step {
  Signature signature;
  Roles arguments;
  std::vector<std::string> local;
  std::vector<std::string> global;
};

// How to call a kernel on any shape.
struct Launch {
  Signature signature;
  Roles arguments;
  Storage by_columns{};
  std::vector<std::string> local;  // empty: the driver chooses
  std::vector<std::string> global;
  // These are as in a Manifest.
  std::vector<std::string> pad;
  NamedTexts buffers;
  std::vector<Step> before;
  std::vector<Step> after;

  bool has_steps() const { return !before.empty() || !after.empty(); }
  // All of them in their order, with the one that multiplies.
  std::vector<Step> steps() const;
  // Whether the name is in an argument of any step.
  bool passes(std::string_view name) const;
};

// An exact grid is never rounded up: on each shape, its work-group is the greatest divisor of the
// `nominal` one that divides the grid.
Launch on_exact_grid(Launch launch, const std::vector<std::string>& nominal);
bool has_exact_grid(const Launch& launch);

// The number that one dimension of a local size is, or is at most on an exact grid.
std::optional<int64_t> nominal_size(std::string_view local);

// The constants, with M, N, K, lda, ldb, ldc, alpha and beta.
Variables launch_variables(Variables constants, const Shape& shape, const Storage& by_columns);

// The manifest that asks for this launch.
Manifest to_manifest(const Launch& launch);

// The sizes that the kernels are told. Throws InputError if a multiple has no value above 0.
Shape padded_shape(const std::vector<std::string>& pad, const Variables& constants, Shape shape);

// "16x16"
std::string format_range(const std::vector<int64_t>& sizes);

// The options that ask for this launch. Steps are left to the manifest, or to inference.
std::string to_options(const Launch& launch);

}  // namespace sgemm
