#include <algorithm>

#include "base/arithmetic.h"
#include "harness/launch/signature.h"
#include "harness/source/constants.h"

namespace sgemm {
namespace {

double extent(Tokens brackets, const Variables& constants) {
  const Tokens inside = brackets.subspan(1, std::max<size_t>(2, brackets.size()) - 2);
  return double(std::max<int64_t>(0, try_evaluate(spell(inside), constants).value_or(0)));
}

// `declaration` follows the word __local, as in: float a[T][T], b[T][T + 1];
double declared_bytes(Tokens declaration, const Constants& constants, Tokens body) {
  if (declaration.empty()) return 0;
  std::string type(declaration[0].text);
  if (const auto alias = constants.typedefs.find(type); alias != constants.typedefs.end())
    type = alias->second;
  double elements = 0;
  for (size_t i = 1; i < declaration.size() && declaration[i].text != ";";) {
    const std::string_view name = declaration[i++].text;
    if (name == "*" || name == "=" || name == "(") break;
    double count = i < declaration.size() && declaration[i].text == "[" ? 1 : 0;
    while (i < declaration.size() && declaration[i].text == "[") {
      const Tokens brackets = bracketed(declaration.subspan(i));
      count *= extent(brackets, constants.values);
      i += brackets.size();
    }
    // A compiler drops an array that nothing uses.
    const auto names_it = [&](const Token& token) { return token.text == name; };
    if (std::ranges::count_if(body, names_it) > 1) elements += count;
  }
  return elements * float_lanes(type) * kFloatBytes;
}

}  // namespace

int64_t declared_local_bytes(std::string_view source, std::string_view entry) {
  const Constants constants = find_constants(source, entry);
  const std::vector<Token> code = active_code(source);
  const Tokens body = function_body(code, entry);
  double bytes = 0;
  for (size_t i = 0; i < body.size(); i++) {
    if (is_local_qualifier(body[i])) bytes += declared_bytes(body.subspan(i + 1), constants, body);
  }
  return int64_t(std::min(bytes, 1e18));
}

}  // namespace sgemm
