#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// People's names, as different systems spell them.
namespace sgemm::grader {

// In Unicode's composed form, which macOS does not use. What is not UTF-8 stays as it is.
std::string composed(std::string_view text);

enum class Accents { kept, stripped };

// Its runs of letters and digits, in lower case.
std::vector<std::string> words_of(std::string_view text, Accents accents = Accents::kept);

// Those words with nothing between them.
std::string squeezed(std::string_view text, Accents accents = Accents::kept);

bool is_number(std::string_view text);
bool is_ascii(std::string_view text);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);
// Whether any word of the text, without its accents, is among them.
bool has_word(std::string_view text, std::initializer_list<std::string_view> words);

// The spellings of a name with its words run together, as the family name may come first or last.
std::vector<std::string> orders_of(std::string_view name, Accents accents);
// But for that order, accents and punctuation.
bool is_same_name(std::string_view a, std::string_view b);
// Also "Ann Lee" and "Ann M. Lee".
bool names_overlap(std::string_view a, std::string_view b);

// Each number in an assignment's name, with the word before it: {"hw", 5} for "HW 05: SGEMM".
std::set<std::pair<std::string, int64_t>> numbered_words(std::string_view text);

}  // namespace sgemm::grader
