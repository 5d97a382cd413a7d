#include "engine/manifest/tokens.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace sgemm {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Each of these gives the length of what `rest` starts with, or 0.

size_t splice_length(std::string_view rest) {
  if (!rest.starts_with('\\')) return 0;
  const size_t end = rest.find_first_not_of(" \t", 1);
  return end != std::string_view::npos && rest[end] == '\n' ? end + 1 : 0;
}

size_t comment_length(std::string_view rest) {
  if (rest.starts_with("/*")) {
    const size_t end = rest.find("*/", 2);
    return end == std::string_view::npos ? rest.size() : end + 2;
  }
  if (!rest.starts_with("//")) return 0;
  size_t end = 2;
  while (end < rest.size() && rest[end] != '\n') {
    end += std::max<size_t>(1, splice_length(rest.substr(end)));
  }
  return end;
}

size_t token_length(std::string_view rest) {
  const char first = rest.front();
  size_t end = 1;
  if (first == '"' || first == '\'') {
    while (end < rest.size() && rest[end] != first && rest[end] != '\n')
      end += rest[end] == '\\' ? 2 : 1;
    return end < rest.size() && rest[end] == first ? end + 1 : std::min(end, rest.size());
  }
  const bool number = is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]));
  if (number || is_word_character(first)) {
    while (end < rest.size() && (is_word_character(rest[end]) || (number && rest[end] == '.')))
      end++;
    return end;
  }
  for (const std::string_view pair : {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "##"}) {
    if (rest.starts_with(pair)) return 2;
  }
  return 1;
}

}  // namespace

std::vector<Token> tokenize(std::string_view source, Dialect dialect) {
  std::vector<Token> tokens;
  bool starts_line = true;
  for (size_t at = 0; at < source.size();) {
    const std::string_view rest = source.substr(at);
    if (dialect == Dialect::python && (rest.starts_with("//") || rest.starts_with("**"))) {
      tokens.push_back({rest.substr(0, 2), at});
      at += 2;
    } else if (const size_t skipped = splice_length(rest) + comment_length(rest); skipped > 0) {
      at += skipped;
    } else if (std::isspace(static_cast<unsigned char>(rest.front())) != 0) {
      starts_line = starts_line || rest.front() == '\n';
      at++;
    } else {
      tokens.push_back({rest.substr(0, token_length(rest)), at, starts_line});
      at = tokens.back().end();
      starts_line = false;
    }
  }
  return tokens;
}

std::vector<Tokens> split_lines(Tokens tokens) {
  std::vector<Tokens> lines;
  for (size_t first = 0, end = 1; end <= tokens.size(); end++) {
    if (end == tokens.size() || tokens[end].starts_line) {
      lines.push_back(tokens.subspan(first, end - first));
      first = end;
    }
  }
  return lines;
}

std::string_view directive_of(Tokens line) {
  return line.size() >= 2 && line[0].text == "#" ? line[1].text : "";
}

Tokens bracketed(Tokens tokens) {
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    const std::string_view text = tokens[i].text;
    depth += int{text == "(" || text == "[" || text == "{"} -
             int{text == ")" || text == "]" || text == "}"};
    if (depth <= 0) return tokens.first(i + 1);
  }
  return tokens;
}

Tokens function_body(Tokens code, std::string_view name) {
  for (size_t i = 0; i + 1 < code.size(); i++) {
    if (code[i].text != name || code[i + 1].text != "(") continue;
    const Tokens rest = code.subspan(i + 1 + bracketed(code.subspan(i + 1)).size());
    if (!rest.empty() && (rest[0].text == "{" || rest[0].text == "noexcept"))
      return bracketed(rest);
  }
  return {};
}

std::string spell(Tokens tokens) {
  std::string text;
  for (size_t i = 0; i < tokens.size(); i++) {
    if (i > 0 && tokens[i].offset != tokens[i - 1].end()) text += ' ';
    text += tokens[i].text;
  }
  return text;
}

std::optional<int64_t> integer_literal(std::string_view text) {
  if (text.empty() || !is_digit(text.front())) return std::nullopt;
  text = text.substr(0, text.find_last_not_of("uUlL") + 1);
  int base = text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0X")) {
    base = 16;
    text.remove_prefix(2);
  }
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace sgemm
