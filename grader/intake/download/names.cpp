#include "intake/download/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/strings.h"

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

bool is_of_word(char32_t code) {
  const utf8proc_category_t category = utf8proc_category(int32_t(code));
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

}  // namespace

std::string composed(std::string_view text) { return mapped(text, 0); }

std::vector<std::string> words_of(std::string_view text, Accents accents) {
  const std::string folded =
      mapped(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT |
                       (accents == Accents::stripped ? UTF8PROC_STRIPMARK : 0));
  std::vector<std::string> words(1);
  for (std::string_view rest = folded; !rest.empty();) {
    if (const auto [code, bytes] = take_character(rest); code && is_of_word(*code)) {
      words.back() += bytes;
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

}  // namespace sgemm::grader
