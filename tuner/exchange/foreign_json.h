#pragma once

#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/source/defines.h"

// For the readers of other tools' JSON.

namespace sgemm {

inline const nlohmann::json& member(const nlohmann::json& object, std::string_view key) {
  if (!object.contains(key)) throw InputError("the key " + quote(key) + " is missing");
  return object[key];
}

// A key that is missing or null has the `usual` text, or with none is an error.
inline std::string text_member(const nlohmann::json& object, const std::string& key,
                               const std::optional<std::string>& usual = std::nullopt) {
  if (usual && (!object.contains(key) || object[key].is_null())) return *usual;
  if (!member(object, key).is_string())
    throw InputError("the key " + quote(key) + " must hold text");
  return object[key];
}

// Writers differ on whether a number or a list is itself put in quotes.
inline std::string python_text(const nlohmann::json& value) {
  if (value.is_string()) return value;
  return substitute(value.dump(), {{"true", "True"}, {"false", "False"}});
}

// A number, also if it is in quotes.
inline std::optional<double> as_number(const nlohmann::json& value) {
  if (value.is_number()) return value.get<double>();
  if (!value.is_string()) return std::nullopt;
  const auto inner = nlohmann::json::parse(value.get<std::string>(), nullptr, false);
  return inner.is_number() ? std::optional(inner.get<double>()) : std::nullopt;
}

// 16, 16.0 or "16".
inline std::optional<int64_t> as_integer(const nlohmann::json& value) {
  constexpr double kLargestExact = 9e15;
  const std::optional<double> number = as_number(value);
  if (!number || *number != std::floor(*number) || std::abs(*number) > kLargestExact)
    return std::nullopt;
  return int64_t(*number);
}

// Calls `read`, and puts the file's name before any mistake that it finds.
template <class Read>
auto in_json_file(const std::filesystem::path& path, Read read) {
  try {
    return at_place(path, read);
  } catch (const nlohmann::json::exception& error) {
    constexpr size_t kLongest = 300;
    throw InputError(
        formatted("{}: {}", path.string(), without_json_tag(error.what()).substr(0, kLongest)));
  }
}

}  // namespace sgemm
