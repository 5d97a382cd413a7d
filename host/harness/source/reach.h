#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/source/constants.h"

// Which parts of a file a kernel is made of, as far as its text shows.

namespace sgemm {

using Identifiers = std::set<std::string, std::less<>>;

void add_identifiers(Tokens tokens, Identifiers& names);

// A function, a type or a variable at the outermost level.
struct Declaration {
  Tokens tokens;
  std::string_view function;  // its name, if it is the definition of one
  Tokens parameters;          // with their brackets
  bool is_kernel = false;
};

std::vector<Declaration> outermost_declarations(Tokens code);

// A file's active code, less the functions, macros and plain typedefs that the entry never comes
// to.
struct Reach {
  std::vector<Declaration> declarations;
  std::vector<Definition> definitions;
};

// `code` is the active code of `source`, and must outlive the result. With no entry, it starts from
// every kernel.
Reach reach_of(std::string_view entry, std::string_view source, Tokens code);

inline std::string_view value_text(std::string_view source, const Definition& definition) {
  return source.substr(definition.begin, definition.end - definition.begin);
}

}  // namespace sgemm
