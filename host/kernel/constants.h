#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/expression.h"
#include "kernel/tokens.h"

namespace sgemm {

// NAME to VALUE, as -D gives them.
using Defines = std::map<std::string, std::string>;

// From NAME=VALUE, or NAME for the value 1. Throws InputError for anything else.
void add_define(std::string_view text, Defines& defines);

Defines to_defines(const Variables& variables);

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

// The tokens outside directives that no #if switches off.
std::vector<Token> active_code(std::string_view source);

// The number, if a value is nothing but one, as 16, 16u and (16) are.
std::optional<Token> lone_number(std::string_view value);

// A compiler's -D loses to the file's own #define, so this changes the file's values instead, and
// defines ahead of it the names that it lacks. Compilers still report the same line numbers.
std::string apply_defines(std::string_view source, const Defines& defines);

// The expression, with the values in place of the names.
std::string substitute(std::string_view expression, const Defines& values);

// Whether the name occurs outside comments.
bool mentions(std::string_view source, std::string_view name);

}  // namespace sgemm
