#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/manifest/expression.h"
#include "engine/manifest/tokens.h"

namespace sgemm {

// A #define, or a `const int` or enumerator whose value is a constant.
struct Definition {
  std::string name;
  size_t begin = 0;  // the value's place in the source
  size_t end = 0;
  bool active = true;         // not switched off by an #if, nor another kernel's alone
  bool may_be_active = true;  // or switched off only by a guess at the compiler's own macros

  void switch_off() { active = may_be_active = false; }
};

struct Constants {
  std::vector<Definition> definitions;
  Variables values;                             // of the active ones that are whole numbers
  std::map<std::string, std::string> typedefs;  // each name's last word, such as float4
};

// Follows #if, #ifdef and #else, though without the compiler's own macros or function-like ones.
// Where kernels each define a name, the definition that counts is that of `entry`, or else the
// last.
Constants find_constants(std::string_view source, std::string_view entry = "");

// The tokens outside directives that no #if switches off.
std::vector<Token> active_code(std::string_view source);

// The number, if a value is nothing but one, as 16, 16u and (16) are.
std::optional<Token> lone_number(std::string_view value);

// Whether the name occurs outside comments.
bool mentions(std::string_view source, std::string_view name);

}  // namespace sgemm
