#include "base/embedded.h"

#include <map>
#include <stdexcept>
#include <string>

namespace sgemm {

std::string_view embedded_file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files = {
#include "embedded_files.inc"
  };
  const auto found = files.find(path);
  if (found == files.end()) throw std::logic_error("no embedded file " + std::string(path));
  return found->second;
}

}  // namespace sgemm
