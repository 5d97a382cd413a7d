#include "output/tuned_source.h"

#include <algorithm>

#include "harness/input/decode.h"

namespace sgemm {
namespace {

// How an encoding spells ASCII: each character is `width` bytes, all 0 but the one at `place`.
struct CodeUnit {
  size_t width;
  size_t place;

  std::string encode(std::string_view ascii) const {
    std::string bytes(ascii.size() * width, '\0');
    for (size_t i = 0; i < ascii.size(); i++) bytes[i * width + place] = ascii[i];
    return bytes;
  }

  bool is_digit(std::string_view unit) const {
    return unit.size() == width && unit[place] >= '0' && unit[place] <= '9' &&
           unit == encode(unit.substr(place, 1));
  }
};

// Puts each run of digits in `text` in the place of the matching run in `bytes`.
std::string transplant_numbers(std::string_view bytes, std::string_view text,
                               const CodeUnit& code) {
  constexpr const char* kDigits = "0123456789";
  std::string result;
  bool in_number = false;
  for (size_t at = 0; at < bytes.size(); at += code.width) {
    const std::string_view unit = bytes.substr(at, code.width);
    const bool digit = code.is_digit(unit);
    if (digit && !in_number) {
      text.remove_prefix(std::min(text.find_first_of(kDigits), text.size()));
      const std::string_view number = text.substr(0, text.find_first_not_of(kDigits));
      result += code.encode(number);
      text.remove_prefix(number.size());
    }
    if (!digit) result += unit;
    in_number = digit;
  }
  return result;
}

}  // namespace

std::string saved_like(std::string_view bytes, const std::string& text) {
  for (const CodeUnit code : {CodeUnit{1, 0}, {2, 0}, {2, 1}, {4, 0}, {4, 3}}) {
    std::string result = transplant_numbers(bytes, text, code);
    if (decode_text(result) == text) return result;
  }
  return text;
}

std::string tuned_source(const Candidate& candidate, const std::string& entry) {
  std::string text = candidate.source.text();
  text.pop_back();  // it ends even the last line
  return saved_like(candidate.source.bytes, apply_defines_for(entry, text, candidate.defines));
}

}  // namespace sgemm
