#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/expression.h"

namespace sgemm {

// NAME to VALUE, as -D gives them.
using Defines = std::map<std::string, std::string>;

// A #define, or a `const int` or enumerator whose value is a constant.
struct Definition {
  std::string name;
  size_t begin = 0;  // the value's place in the source
  size_t end = 0;
  bool active = true;  // not switched off by an #if
};

struct Constants {
  std::vector<Definition> definitions;
  Variables values;                             // of the active ones that are whole numbers
  std::map<std::string, std::string> typedefs;  // each name's last word, such as float4
};

// Follows #if and its kin, though without the compiler's own macros or function-like ones.
Constants find_constants(std::string_view source);

// A compiler's -D loses to the file's own #define, so this changes the file's values instead, and
// defines ahead of it the names that it lacks. Compilers still report the same line numbers.
std::string apply_defines(std::string_view source, const Defines& defines);

// Whether the name occurs outside comments.
bool mentions(std::string_view source, std::string_view name);

}  // namespace sgemm
