#pragma once

#include "engine/manifest/tokens.h"

namespace sgemm {

// An expression as a tree, by the one grammar of manifests and T1 files. What its operators mean is
// for the reader of the tree to say.
struct Syntax {
  // Besides operators, functions and names, a symbol may be:
  //   ?        a condition, the value if it holds, and the other value
  //   ( [ {    Python's brackets, with their items
  //   for      a comprehension's element, name, inputs and perhaps a condition
  //   not      with two operands, Python's "not in"
  struct Node {
    std::string symbol;  // empty for a number
    size_t position = 0;
    std::vector<size_t> operands;
    int64_t number = 0;
    size_t decimals = 0;  // Python's 2.5 is the number 25, with one
  };

  // Throws like fail().
  Syntax(std::string_view source, Dialect dialect);

  const Node& root() const { return nodes.back(); }
  // Throws an InputError that points at the place.
  [[noreturn]] void fail(size_t position, const std::string& cause) const;

  std::string text;
  std::vector<Node> nodes;
};

}  // namespace sgemm
