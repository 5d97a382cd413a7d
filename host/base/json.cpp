#include "base/json.h"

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

}  // namespace sgemm
