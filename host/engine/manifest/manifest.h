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

  bool operator==(const Manifest&) const = default;
};

// Throws an InputError that names `file_name` and the line.
Manifest parse_manifest(std::string_view text, const std::string& file_name);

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
