#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"

// For the readers of other tools' JSON.

namespace sgemm {

inline const nlohmann::json& member(const nlohmann::json& object, const std::string& key) {
  if (!object.contains(key)) throw InputError("the key " + quote(key) + " is missing");
  return object[key];
}

// Calls `read`, and puts the file's name before any mistake that it finds.
template <class Read>
auto in_json_file(const std::filesystem::path& path, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(formatted("{}: {}", path.string(), error.what()));
  } catch (const nlohmann::json::exception& error) {
    constexpr size_t kLongest = 300;
    const std::string_view cause = error.what();
    throw InputError(
        formatted("{}: {}", path.string(), cause.substr(cause.find(' ') + 1, kLongest)));
  }
}

}  // namespace sgemm
