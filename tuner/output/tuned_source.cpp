#include "output/tuned_source.h"

#include "harness/input/decode.h"

namespace sgemm {
namespace {

// Puts each run of digits in `text` in the place of the matching run in `original`.
std::string transplant_numbers(std::string_view original, std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const auto take = [](std::string_view& from, size_t count) {
    const std::string_view taken = from.substr(0, count);
    from.remove_prefix(taken.size());
    return taken;
  };
  std::string result;
  while (!original.empty()) {
    result += take(original, original.find_first_of(kDigits));
    take(original, original.find_first_not_of(kDigits));
    take(text, text.find_first_of(kDigits));
    result += take(text, text.find_first_not_of(kDigits));
  }
  return result;
}

}  // namespace

std::string saved_like(std::string_view bytes, const std::string& text) {
  // Digits are plain bytes in older encodings, so no other byte need depend on a guess.
  const Decoded saved = decode(bytes);
  const std::string result =
      saved.is_unicode()
          ? recode(transplant_numbers(saved.text, text), "UTF-8", saved.encoding).value_or("")
          : transplant_numbers(bytes, text);
  return decode_text(result) == text ? result : text;
}

std::string tuned_source(const Candidate& candidate, const std::string& entry) {
  std::string text = candidate.source.text();
  text.pop_back();  // it ends even the last line
  return saved_like(candidate.source.bytes, apply_defines_for(entry, text, candidate.defines));
}

}  // namespace sgemm
