#include "base/json.h"

#include "base/format_version.h"
#include "base/strings.h"

namespace sgemm {

// Escaping all but ASCII keeps a kernel's text from steering a terminal.
std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::string json_document(const Json& keys) {
  Json all = {{"format", 1}};
  all.update(keys);
  return json_text(all);
}

void read_json_document(std::string_view text, std::string_view name, std::string_view flaw,
                        std::string_view fix, const std::function<void(const Json&)>& read) {
  try {
    const Json document = Json::parse(text);
    require_known_format(document.at("format"), 1, name);
    read(document);
  } catch (const Json::exception& error) {
    throw InputError(
        formatted("{} is {} ({}); {}", name, flaw, without_json_tag(error.what()), fix));
  }
}

}  // namespace sgemm
