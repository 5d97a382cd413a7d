#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

// A preprocessing token of OpenCL C. It points into the source, which must outlive it.
struct Token {
  std::string_view text;
  size_t offset = 0;
  bool starts_line = false;  // comments and backslash-newlines do not end a line

  size_t end() const { return offset + text.size(); }
};

using Tokens = std::span<const Token>;

// T1 files have Python's expressions, in which // and ** are operators.
enum class Dialect { c, python };

// Comments are left out. Never fails: what is no token comes a character at a time.
std::vector<Token> tokenize(std::string_view source, Dialect dialect = Dialect::c);

std::vector<Tokens> split_lines(Tokens tokens);

// "define" for a line that is a #define, and so on; "" for a line of code.
std::string_view directive_of(Tokens line);

// From the opening bracket that `tokens` starts with to its partner, or else to the end.
Tokens bracketed(Tokens tokens);

// What follows the parameters where the function is defined; empty if it is not.
Tokens function_body(Tokens code, std::string_view name);

// The tokens' text, with a space wherever they stood apart.
std::string spell(Tokens tokens);

inline bool is_local_qualifier(const Token& token) {
  return token.text == "__local" || token.text == "local";
}

// The value of 16, 0x10, 020 or 16u.
std::optional<int64_t> integer_literal(std::string_view text);

}  // namespace sgemm
