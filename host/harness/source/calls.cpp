#include "harness/source/calls.h"

#include <algorithm>

#include "base/strings.h"
#include "harness/source/constants.h"

namespace sgemm {

std::string called_local_kernel(std::string_view source, const std::string& entry,
                                const std::vector<std::string>& kernels) {
  const std::vector<Token> code = active_code(source);
  std::vector<std::string> reached = {entry};
  for (size_t next = 0; next < reached.size(); next++) {
    const Tokens body = function_body(code, reached[next]);
    if (next > 0 && std::ranges::count(kernels, reached[next]) > 0 &&
        std::ranges::any_of(body, is_local_qualifier))
      return reached[next];
    for (size_t i = 0; i + 1 < body.size(); i++) {
      const std::string name(body[i].text);
      if (body[i + 1].text == "(" && is_identifier(name) &&
          std::ranges::count(reached, name) == 0 && name != "for" && name != "if" &&
          name != "while" && name != "switch")
        reached.push_back(name);
    }
  }
  return "";
}

}  // namespace sgemm
