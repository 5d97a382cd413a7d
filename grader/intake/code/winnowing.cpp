#include "intake/code/winnowing.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/strings.h"
#include "engine/manifest/tokens.h"
#include "intake/code/fingerprint.h"

namespace sgemm::grader {
namespace {

// So every shared run of kGramTokens + kWindow - 1 tokens has a fingerprint in both texts.
constexpr size_t kGramTokens = 12;
constexpr size_t kWindow = 4;

// FNV-1a's step, and a shift that lets the high bits reach the low ones.
uint64_t hash_on(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x100000001b3;
  return hash ^ hash >> 29;
}

struct Symbol {
  uint64_t word = 0;    // its spelling's hash; 0 for what a copier can change freely
  size_t distance = 0;  // back to where that name or number last stood, or 0
  size_t line = 0;
};

std::vector<Symbol> symbols_of(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  std::unordered_set<std::string_view> declared;
  std::unordered_map<std::string_view, size_t> places;
  std::vector<Symbol> symbols(tokens.size());
  size_t line = 0;
  size_t counted_to = 0;
  for (size_t i = 0; i < tokens.size(); i++) {
    line += std::count(text.begin() + counted_to, text.begin() + tokens[i].offset, '\n');
    counted_to = tokens[i].offset;
    symbols[i].line = line;
    std::string_view word = tokens[i].text;
    if (word.starts_with("__")) word.remove_prefix(2);
    const std::string_view before = i > 0 ? tokens[i - 1].text : "";
    const bool is_called = i + 1 < tokens.size() && tokens[i + 1].text == "(";
    if (is_called && (is_type_word(before) || before == "define")) declared.insert(word);
    const bool is_built_in = is_called ? !declared.contains(word) : before == ".";
    if (integer_literal(word) > 1 || (!is_built_in && !is_language_word(word))) {
      size_t& place = places.try_emplace(word, i).first->second;
      symbols[i].distance = i - std::exchange(place, i);
    } else {
      symbols[i].word = 0xcbf29ce484222325;
      for (const unsigned char c : word) symbols[i].word = hash_on(symbols[i].word, c);
    }
  }
  return symbols;
}

}  // namespace

std::vector<uint64_t> k_grams(std::string_view text) {
  const std::vector<Symbol> symbols = symbols_of(text);
  std::vector<uint64_t> grams;
  for (size_t first = 0; first + kGramTokens <= symbols.size(); first++) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < kGramTokens; i++) {
      const Symbol& symbol = symbols[first + i];
      hash = hash_on(hash, symbol.word + (symbol.distance <= i ? symbol.distance : 0));
    }
    grams.push_back(hash_on(hash, 0));
  }
  return grams;
}

std::set<size_t> lines_matching(std::string_view text,
                                const std::function<bool(uint64_t)>& matches) {
  const std::vector<Symbol> symbols = symbols_of(text);
  const std::vector<uint64_t> grams = k_grams(text);
  std::map<size_t, int> balances;  // a line's tokens that match, less those that do not
  for (size_t i = 0, covered_to = 0; i < symbols.size(); i++) {
    if (i < grams.size() && matches(grams[i])) covered_to = i + kGramTokens;
    balances[symbols[i].line] += i < covered_to ? 1 : -1;
  }
  std::set<size_t> lines;
  for (const auto& [line, balance] : balances) {
    if (balance > 0) lines.insert(line);
  }
  return lines;
}

std::vector<uint64_t> winnow(const std::vector<uint64_t>& grams) {
  std::vector<uint64_t> prints;
  for (size_t first = 0; first + kWindow <= grams.size(); first++) {
    uint64_t least = UINT64_MAX;
    for (size_t i = first; i < first + kWindow; i++) least = std::min(least, grams[i]);
    if (prints.empty() || prints.back() != least) prints.push_back(least);
  }
  std::sort(prints.begin(), prints.end());
  prints.erase(std::unique(prints.begin(), prints.end()), prints.end());
  return prints;
}

}  // namespace sgemm::grader
