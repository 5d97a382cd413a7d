#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

// An absent value is null.
template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(ordered_json& json, const std::optional<Value>& value) {
    json = value ? ordered_json(*value) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<Value>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<Value>());
  }
};

// Stores a struct as an object with a key for each of the named fields. Reading needs them all, so
// a field that is added to a stored struct, or renamed, needs a migration.
#define SGEMM_JSON_FIELDS(Type, ...)                                                           \
  [[maybe_unused]] inline void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                   \
  }                                                                                            \
  [[maybe_unused]] inline void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) { \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                 \
  }

namespace sgemm {

using Json = nlohmann::ordered_json;

// In ASCII, with a final newline. An indent of -1 gives one line.
std::string json_text(const Json& value, int indent = 2);

// The same for an object of "format": 1 and then the keys.
std::string json_document(const Json& keys);

// Gives `read` what json_document wrote. Throws InputError for a later format, and for text that is
// not JSON or lacks what `read` asks of it: "NAME is FLAW (the cause); FIX".
void read_json_document(std::string_view text, std::string_view name, std::string_view flaw,
                        std::string_view fix, const std::function<void(const Json&)>& read);

}  // namespace sgemm
