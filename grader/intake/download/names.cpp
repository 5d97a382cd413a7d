#include "intake/download/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/strings.h"
#include "harness/input/decode.h"

namespace sgemm::grader {
namespace {

std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                   &result, utf8proc_option_t(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  std::string copy(size < 0 ? text : std::string_view(reinterpret_cast<char*>(result), size));
  std::free(result);
  return copy;
}

struct Letter {
  char32_t code = 0;
  std::string_view bytes;

  utf8proc_category_t category() const { return utf8proc_category(int32_t(code)); }
  bool is_of_word() const {
    return category() >= UTF8PROC_CATEGORY_LU && category() <= UTF8PROC_CATEGORY_NO;
  }
};

std::vector<Letter> letters_of(std::string_view text) {
  constexpr char32_t kNoCharacter = 0xFFFD;
  std::vector<Letter> letters;
  while (!text.empty()) {
    int32_t code = 0;
    const utf8proc_ssize_t size = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    letters.push_back(
        {size > 0 ? char32_t(code) : kNoCharacter, text.substr(0, size > 0 ? size : 1)});
    text.remove_prefix(letters.back().bytes.size());
  }
  return letters;
}

bool is_korean(const std::vector<Letter>& letters) {
  return std::ranges::all_of(letters, [](const Letter& letter) {
    return letter.code < 0x80 || (letter.code >= 0xAC00 && letter.code <= 0xD7A3);
  });
}

// Accented letters come one or two at a time, and no capital follows a small letter.
bool is_western(const std::vector<Letter>& letters) {
  int run = 0;
  for (size_t i = 0; i < letters.size(); i++) {
    const Letter& letter = letters[i];
    run = letter.code < 0x80 ? 0 : run + 1;
    if (run == 0 || letter.code == U'’' || letter.code == U'–') continue;
    const bool is_capital = letter.category() == UTF8PROC_CATEGORY_LU;
    if (run > 2 || letter.code < U'À' || letter.code > U'ž' || !letter.is_of_word() ||
        (is_capital && i > 0 && letters[i - 1].category() == UTF8PROC_CATEGORY_LL)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string composed(std::string_view text) { return mapped(text, 0); }

std::vector<std::string> words_of(std::string_view text, Accents accents) {
  const std::string folded =
      mapped(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT |
                       (accents == Accents::stripped ? UTF8PROC_STRIPMARK : 0));
  std::vector<std::string> words(1);
  for (const Letter& letter : letters_of(folded)) {
    if (letter.is_of_word()) {
      words.back() += letter.bytes;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string squeezed(std::string_view text, Accents accents) {
  return join(words_of(text, accents), "");
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool has_word(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words_of(text, Accents::stripped),
                             [&](const std::string& word) { return is_among(word, words); });
}

std::vector<std::string> orders_of(std::string_view name, Accents accents) {
  std::vector<std::string> words = words_of(name, accents);
  std::vector<std::string> orders;
  while (orders.size() < words.size()) {
    orders.push_back(join(words, ""));
    std::rotate(words.begin(), words.begin() + 1, words.end());
  }
  return orders;
}

bool is_same_name(std::string_view a, std::string_view b) {
  const auto is_order_of = [](std::string_view spelling, std::string_view name) {
    return std::ranges::count(orders_of(name, Accents::stripped),
                              squeezed(spelling, Accents::stripped)) > 0;
  };
  return is_order_of(a, b) || is_order_of(b, a);
}

bool names_overlap(std::string_view a, std::string_view b) {
  const std::vector<std::string> words = words_of(a, Accents::stripped);
  return is_same_name(a, b) ||
         std::ranges::any_of(words_of(b, Accents::stripped), [&](const std::string& word) {
           return word.size() > 1 && std::ranges::count(words, word) > 0;
         });
}

std::set<std::pair<std::string, int64_t>> numbered_words(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  std::set<std::pair<std::string, int64_t>> found;
  std::string before;
  for (const std::string& word : words_of(text)) {
    const size_t first = word.find_first_of(kDigits);
    if (first > 0) before = word.substr(0, first);
    if (first == std::string::npos) continue;
    const size_t count = word.find_first_not_of(kDigits, first) - first;
    found.emplace(std::exchange(before, ""), parse_integer(word.substr(first, count)).value_or(-1));
  }
  return found;
}

std::string encoding_of_names(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  std::string guess = guess_encoding(bytes);
  if (is_utf8(bytes) || guess.starts_with("UTF-16")) return guess;
  const auto reads_as = [&](const std::string& encoding, const auto& is_plausible) {
    const auto text = recode(std::string(bytes), encoding);
    return text && is_plausible(letters_of(*text));
  };
  // EUC-KR is the common syllables of CP949, most of whose others could also be an accent and a
  // letter.
  if (reads_as("EUC-KR", is_korean)) return "CP949";
  for (const char* encoding : {"CP1252", "CP850", "MACINTOSH"}) {
    if (reads_as(encoding, is_western)) return encoding;
  }
  if (!guess.empty() && recode(std::string(bytes), guess)) return guess;
  return reads_as("CP949", is_korean) ? "CP949" : "ISO-8859-1";
}

std::string encoding_of_table(std::string_view bytes, const std::string& given) {
  std::string guess = encoding_of_names(bytes);
  // Western Windows writes its zips in CP850 or CP437, and its tables in CP1252.
  const auto as_western = recode(std::string(bytes), "CP1252");
  const bool is_western_table = as_western && is_western(letters_of(*as_western)) &&
                                (lowercase(given) == "cp850" || lowercase(given) == "cp437");
  return given.empty() || guess.starts_with("UTF-") || is_western_table ? guess : given;
}

}  // namespace sgemm::grader
