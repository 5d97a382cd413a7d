#include "intake/code/fingerprint.h"

#include <map>
#include <set>

#include "base/digest.h"
#include "base/strings.h"
#include "engine/manifest/tokens.h"

namespace sgemm::grader {

bool is_type_word(std::string_view word) {
  static const std::set<std::string_view> types = {
      "void", "bool",  "char", "uchar", "short",  "ushort", "int",     "uint",
      "long", "ulong", "half", "float", "double", "size_t", "unsigned"};
  return types.contains(word.substr(0, word.find_last_not_of("0123456789") + 1));
}

bool is_language_word(std::string_view word) {
  static const std::set<std::string_view> keywords = {
      "kernel", "global",   "local",  "constant", "private", "const",  "restrict", "volatile",
      "if",     "else",     "for",    "while",    "do",      "switch", "case",     "default",
      "break",  "continue", "return", "goto",     "typedef", "struct", "enum",     "static",
      "inline", "define",   "pragma", "ifdef",    "ifndef",  "endif",  "true",     "false"};
  return !is_identifier(word) || is_type_word(word) || keywords.contains(word) ||
         word.starts_with("CLK_");
}

std::string fingerprint(std::string_view text) {
  std::map<std::string_view, size_t> numbers;
  std::vector<std::string> words;
  const std::vector<Token> tokens = tokenize(text);
  for (size_t i = 0; i < tokens.size(); i++) {
    std::string_view word = tokens[i].text;
    if (word.starts_with("__")) word.remove_prefix(2);
    const std::string_view before = i > 0 ? tokens[i - 1].text : "";
    // A name starts afresh where it is declared, so that renaming one loop's counter is no change.
    const bool declared = is_type_word(before) || before == "define";
    const bool called = i + 1 < tokens.size() && tokens[i + 1].text == "(";
    const bool built_in = !declared && (called ? !numbers.contains(word) : before == ".");
    if (is_language_word(word) || built_in) {
      words.emplace_back(word);
      continue;
    }
    if (declared || !numbers.contains(word)) numbers[word] = i;
    words.push_back("$" + std::to_string(numbers[word]));
  }
  return digest(words);
}

}  // namespace sgemm::grader
