#pragma once

#include <map>
#include <set>
#include <string>

#include "harness/source/source.h"

// Tells the kernels of one file apart by its text, with no compiler.

namespace sgemm::grader {

// By each kernel function's name: its text, with that of the functions, macros and constants that
// it uses. It takes the first 100, and misses one that a macro writes.
std::map<std::string, std::string> code_of_kernels(std::string_view text);

// With the bodies of these kernels emptied, but for any that is called. Lines keep their numbers.
Source without_kernels(Source source, const std::set<std::string>& names);

}  // namespace sgemm::grader
