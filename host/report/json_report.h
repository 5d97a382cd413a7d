#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "report/results.h"

namespace sgemm {

// Null in place of an empty text or list.
template <class Value>
Json null_if_empty(const Value& value) {
  return value.empty() ? Json() : Json(value);
}

Json device_json(const DeviceInfo& device);

// An entry of `results`.
Json result_entry(const Results& results, const ShapeResults& shape, const Outcome& outcome);

// Each returns one JSON document and a newline. docs/commands.md lists the keys.

std::string results_json(const Results& results, bool with_values);
std::string devices_json(const std::vector<DeviceInfo>& devices);
std::string error_json(const std::string& message, int exit_code);

// For a command that only writes files, into a folder or an archive.
std::string written_json(const std::string& path, const std::vector<std::string>& files);

}  // namespace sgemm
