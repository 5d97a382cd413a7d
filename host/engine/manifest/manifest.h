#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/device_info.h"
#include "base/problem.h"
#include "engine/manifest/expression.h"

namespace sgemm {

using ParameterValues = std::map<std::string, std::vector<int64_t>>;

// A launch that comes before or after the one that multiplies.
struct ManifestStep {
  std::string entry;
  std::vector<std::string> arguments;
  std::vector<std::string> local;
  std::vector<std::string> global;

  bool operator==(const ManifestStep&) const = default;
};

// Each name with an expression or a value.
using NamedTexts = std::map<std::string, std::string>;

// How to call a kernel. An empty field is one that nobody has given.
struct Manifest {
  std::string entry;
  std::vector<std::string> arguments;
  std::optional<Layout> layout;
  std::vector<std::string> transposed;
  std::vector<std::string> local;
  std::vector<std::string> global;
  std::vector<std::string> constraints;
  ParameterValues parameters;
  NamedTexts defines;            // as the host would give them with -D
  std::vector<std::string> pad;  // the multiples to which M, N and K are rounded up
  bool infers_pad = false;       // sgemm is to find those
  NamedTexts buffers;            // temporary ones, with their lengths in floats
  std::vector<ManifestStep> before;
  std::vector<ManifestStep> after;

  bool pads() const { return infers_pad || !pad.empty(); }
  bool has_steps() const { return !before.empty() || !after.empty(); }

  bool operator==(const Manifest&) const = default;
};

// Throws an InputError that names `file_name` and the line.
Manifest parse_manifest(std::string_view text, const std::string& file_name);

// All its expressions. The names of matrices and buffers among the arguments are none.
std::vector<std::string*> expressions_in(Manifest& manifest);
std::vector<std::string> expressions_of(Manifest manifest);

// One multiple for all of M, N and K, or one for each. Throws InputError for any other number.
std::vector<std::string> for_each_size(std::vector<std::string> multiples);

// MAX_GROUP_ITEMS and MAX_LOCAL_BYTES, for constraints.
Variables device_limits(const DeviceInfo& device);

// By its path in the source tree.
Manifest embedded_manifest(const std::string& path);

// As TOML that parse_manifest reads back.
std::string format_manifest(const Manifest& manifest);

// "row-major" or "column-major"
Layout parse_layout(std::string_view text);

// `base`, with the fields that `changes` gives in place of its own.
Manifest overlay(Manifest base, const Manifest& changes);

// The first constraint that the variables break.
std::optional<std::string> broken_constraint(const Manifest& manifest, const Variables& variables);

}  // namespace sgemm
