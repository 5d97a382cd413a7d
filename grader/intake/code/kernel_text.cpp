#include "intake/code/kernel_text.h"

#include <algorithm>

#include "base/strings.h"
#include "harness/source/reach.h"

namespace sgemm::grader {
namespace {

// A function, a declaration or a macro, by its place in the text.
struct FileItem {
  std::vector<std::string_view> names;  // that it defines
  size_t begin = 0;
  size_t body = 0;  // a function's opening brace
  size_t end = 0;
  bool is_kernel = false;
  bool is_macro = false;
};

std::vector<std::string_view> declared_names(Tokens declaration) {
  std::vector<std::string_view> names;
  for (size_t i = 1; i + 1 < declaration.size(); i++) {
    const std::string_view before = declaration[i - 1].text;
    if (is_identifier(declaration[i].text) && contains("=;[,{}", declaration[i + 1].text) &&
        (is_identifier(before) || contains("{},", before)))
      names.push_back(declaration[i].text);
  }
  return names;
}

FileItem item_of(const Declaration& declaration) {
  const Tokens tokens = declaration.tokens;
  FileItem item{.begin = tokens.front().offset,
                .end = tokens.back().end(),
                .is_kernel = declaration.is_kernel};
  const auto brace = std::ranges::find(tokens, "{", &Token::text);
  if (declaration.function.empty() || brace == tokens.end()) {
    item.names = declared_names(tokens);
  } else {
    item.names = {declaration.function};
    item.body = brace->offset;
  }
  item.is_kernel = item.is_kernel && item.body > 0;
  return item;
}

// In the order of the text, and without those that an #if switches off.
std::vector<FileItem> items_of(std::string_view text, Tokens tokens) {
  std::vector<FileItem> items;
  const std::vector<Token> code = active_code(text);
  std::ranges::transform(outermost_declarations(code), std::back_inserter(items), item_of);
  std::set<size_t> in_force;
  for (const Definition& definition : find_constants(text).definitions) {
    if (definition.may_be_active) in_force.insert(definition.end);
  }
  for (const Tokens line : split_lines(tokens)) {
    if (directive_of(line) == "define" && line.size() > 2 && in_force.contains(line.back().end()))
      items.push_back({{line[2].text}, line[0].offset, 0, line.back().end(), false, true});
  }
  std::ranges::sort(items, {}, &FileItem::begin);
  return items;
}

Tokens tokens_between(Tokens tokens, size_t begin, size_t end) {
  return {std::ranges::lower_bound(tokens, begin, {}, &Token::offset),
          std::ranges::lower_bound(tokens, end, {}, &Token::offset)};
}

// The items that a kernel needs, with itself.
std::set<size_t> items_used(size_t kernel, const std::vector<FileItem>& items, Tokens tokens,
                            const std::map<std::string_view, std::vector<size_t>>& by_name) {
  std::set<size_t> used = {kernel};
  std::set<std::string_view> seen;
  for (std::vector<size_t> waiting = {kernel}; !waiting.empty();) {
    const FileItem& item = items[waiting.back()];
    waiting.pop_back();
    for (const Token& token : tokens_between(tokens, item.begin, item.end)) {
      const auto found = by_name.find(token.text);
      if (found == by_name.end() || !seen.insert(token.text).second) continue;
      for (const size_t index : found->second) {
        const bool comes_too_late = items[index].is_macro && index > kernel;
        if (!comes_too_late && used.insert(index).second) waiting.push_back(index);
      }
    }
  }
  return used;
}

}  // namespace

std::map<std::string, std::string> code_of_kernels(std::string_view text) {
  constexpr size_t kMostKernels = 100;
  const std::vector<Token> tokens = tokenize(text);
  const std::vector<FileItem> items = items_of(text, tokens);
  std::map<std::string_view, std::vector<size_t>> by_name;
  for (size_t i = 0; i < items.size(); i++) {
    for (const std::string_view name : items[i].names) by_name[name].push_back(i);
  }
  std::map<std::string, std::string> codes;
  for (size_t i = 0; i < items.size() && codes.size() < kMostKernels; i++) {
    if (!items[i].is_kernel) continue;
    const auto [code, is_new] = codes.try_emplace(std::string(items[i].names[0]));
    if (!is_new) continue;
    for (const size_t used : items_used(i, items, tokens, by_name))
      code->second.append(text.substr(items[used].begin, items[used].end - items[used].begin))
          .append("\n");
  }
  return codes;
}

Source without_kernels(Source source, const std::set<std::string>& names) {
  const std::string text = source.text();
  const std::vector<Token> tokens = tokenize(text);
  std::map<std::string_view, int> uses;
  for (const Token& token : tokens) uses[token.text]++;
  std::string emptied = text;
  for (const FileItem& item : items_of(text, tokens)) {
    if (!item.is_kernel || !names.contains(std::string(item.names[0])) || uses[item.names[0]] > 1)
      continue;
    for (const Tokens line : split_lines(tokens_between(tokens, item.body + 1, item.end - 1))) {
      // A later kernel may need its macros, and a #pragma needs its loop.
      if (!directive_of(line).empty() && directive_of(line) != "pragma") continue;
      std::replace_if(
          &emptied[line.front().offset], &emptied[line.back().end()],
          [](char c) { return c != '\n'; }, ' ');
    }
  }
  const std::vector<std::string> lines = split(emptied, '\n');
  for (size_t i = 0; i < source.lines.size(); i++) source.lines[i].text = lines.at(i);
  return source;
}

}  // namespace sgemm::grader
