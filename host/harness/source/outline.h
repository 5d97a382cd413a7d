#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "engine/manifest/tokens.h"

namespace sgemm {

// A rough reading of one kernel function, which knows nothing of scopes or types. It is good enough
// to point at a line once a run has shown what to look for, and decides no verdict by itself.
class Outline {
 public:
  struct Assignment {
    const Token* name = nullptr;
    Tokens value;
    bool adds = false;  // it is a +=
  };

  // The source must outlive it. It is empty if there is no such function, or that is very long.
  Outline(std::string_view source, std::string_view entry);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  Tokens code() const { return code_; }
  // The file's #define lines.
  Tokens macros() const { return macros_; }
  // To plain names, in the order of the text.
  const std::vector<Assignment>& assignments() const { return assignments_; }

  // Each use of a pointer with its index, as in A[i * K + k] or vload4(0, A + i * K).
  std::vector<Tokens> accesses(std::string_view pointer) const;
  // The assignments on which the expressions depend, in the order of the text.
  std::vector<const Assignment*> behind(const std::vector<Tokens>& expressions) const;
  // Whether the name occurs in the expression, or in an assignment behind it.
  bool depends_on(Tokens expression, std::string_view name) const;

 private:
  std::vector<Token> code_;
  std::vector<Token> macros_;
  std::vector<Assignment> assignments_;
  std::multimap<std::string_view, size_t> by_name_;
};

// The text of token `index`, or "" past either end.
inline std::string_view text_at(Tokens tokens, size_t index) {
  return index < tokens.size() ? tokens[index].text : "";
}

bool holds_token(Tokens tokens, std::string_view text);

// Up to the first comma or semicolon outside brackets, or a bracket that closes an earlier one.
Tokens leading_expression(Tokens tokens);

}  // namespace sgemm
