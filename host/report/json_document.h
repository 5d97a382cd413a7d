#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "core/device_info.h"

// For the writers of JSON reports.

namespace sgemm {

using ReportJson = nlohmann::ordered_json;

template <class Value>
ReportJson or_null(const std::optional<Value>& value) {
  return value ? ReportJson(*value) : ReportJson();
}

// The keys after "format", as text with a final newline.
std::string json_document(const ReportJson& keys);

ReportJson device_json(const DeviceInfo& device);

}  // namespace sgemm
