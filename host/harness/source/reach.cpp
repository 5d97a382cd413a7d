#include "harness/source/reach.h"

#include <algorithm>

#include "base/strings.h"

namespace sgemm {
namespace {

// An enum or a struct has other names than the last, so it is never called idle.
bool is_idle_typedef(Tokens tokens, const Identifiers& used) {
  return tokens.size() == 4 && tokens[0].text == "typedef" && !used.contains(tokens[2].text);
}

}  // namespace

void add_identifiers(Tokens tokens, Identifiers& names) {
  for (const Token& token : tokens) {
    if (is_identifier(token.text)) names.emplace(token.text);
  }
}

std::vector<Declaration> outermost_declarations(Tokens code) {
  std::vector<Declaration> found;
  Declaration next;
  for (size_t start = 0, i = 0; i < code.size(); i++) {
    const std::string_view text = code[i].text;
    const Tokens group = bracketed(code.subspan(i));
    next.is_kernel = next.is_kernel || text == "__kernel" || text == "kernel";
    if (text == "(" && i > start && code[i - 1].text != "__attribute__") {
      next.function = code[i - 1].text;
      next.parameters = group;
    }
    const bool is_body = text == "{" && i > start && code[i - 1].text == ")";
    i += group.size() - 1;
    if (!is_body && text != ";" && i + 1 < code.size()) continue;
    if (!is_body) next = {};
    next.tokens = code.subspan(start, i + 1 - start);
    found.push_back(next);
    next = {};
    start = i + 1;
  }
  return found;
}

Reach reach_of(std::string_view entry, std::string_view source, Tokens code) {
  Reach reach{outermost_declarations(code), find_constants(source).definitions};
  const auto is_macro = [&](std::string_view name) {
    return std::ranges::count(reach.definitions, name, &Definition::name) > 0;
  };
  const auto is_entry = [&](const Declaration& each) { return each.function == entry; };
  const bool from_all = entry.empty() || std::ranges::none_of(reach.declarations, is_entry);
  // A macro may paste a function's name together, or stand for the word `kernel`.
  const bool hides_calls =
      contains(source, "##") || std::ranges::none_of(reach.declarations, &Declaration::is_kernel);
  Identifiers names = {std::string(entry)};
  const auto is_reached = [&](const Declaration& each) {
    if (each.function.empty()) return hides_calls || !is_idle_typedef(each.tokens, names);
    return names.contains(each.function) ||
           (each.is_kernel ? from_all : hides_calls || is_macro(each.function));
  };
  const auto is_used = [&](const Definition& each) {
    return each.active && names.contains(each.name);
  };
  for (size_t known = 0; known != names.size();) {
    known = names.size();
    for (const Declaration& each : reach.declarations) {
      if (is_reached(each)) add_identifiers(each.tokens, names);
    }
    for (const Definition& each : reach.definitions) {
      if (is_used(each)) add_identifiers(tokenize(value_text(source, each)), names);
    }
  }
  std::erase_if(reach.declarations, [&](const Declaration& each) { return !is_reached(each); });
  std::erase_if(reach.definitions, [&](const Definition& each) { return !is_used(each); });
  return reach;
}

}  // namespace sgemm
