#pragma once

#include <map>
#include <string>
#include <string_view>

#include "engine/manifest/expression.h"

namespace sgemm {

// NAME to VALUE, as -D gives them.
using Defines = std::map<std::string, std::string>;

// From NAME=VALUE, or NAME for the value 1. Throws InputError for anything else.
void add_define(std::string_view text, Defines& defines);

Defines to_defines(const Variables& variables);

// A compiler's -D loses to the file's own #define, so this changes the file's values instead, and
// defines ahead of it the names that it lacks. Compilers still report the same line numbers.
std::string apply_defines(std::string_view source, const Defines& defines);

// The same for a file that the user keeps: only the definitions that `entry` is built with change.
std::string apply_defines_for(std::string_view entry, std::string_view source,
                              const Defines& defines);

// The expression, with the values in place of the names.
std::string substitute(std::string_view expression, const Defines& values);

}  // namespace sgemm
