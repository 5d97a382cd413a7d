#include "base/strings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <locale>
#include <map>

#include "base/format.h"

namespace sgemm {
namespace {

bool steers_terminal(char32_t code) {
  if (code == '\n' || code == '\t') return false;
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lowercase(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) result += static_cast<char>(std::tolower(c));
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); i++) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
  std::string result;
  size_t copied = 0;
  for (size_t at = 0; (at = text.find(part, copied)) != std::string::npos;
       copied = at + part.size())
    result.append(text, copied, at - copied).append(replacement);
  if (copied == 0) return text;
  return result.append(text, copied);
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::optional<int64_t> parse_integer(std::string_view text) {
  return parse_number<int64_t>(text.substr(text.starts_with('+') ? 1 : 0));
}

std::optional<double> parse_real(std::string_view text) { return parse_number<double>(text); }

std::string_view without_json_tag(std::string_view message) {
  return message.substr(message.find(' ') + 1);
}

Character take_character(std::string_view& text) {
  using Decoder = std::codecvt<char32_t, char8_t, std::mbstate_t>;
  const auto* const start = reinterpret_cast<const char8_t*>(text.data());
  const char8_t* end = start + 1;
  char32_t code = *start;
  char32_t* filled = &code + 1;
  if (std::mbstate_t state{}; code >= 0x80) {
    std::use_facet<Decoder>(std::locale::classic())
        .in(state, start, start + text.size(), end, &code, &code + 1, filled);
  }
  // The library of g++ 12 lets surrogates through.
  const bool is_valid = filled != &code && (code < 0xD800 || code > 0xDFFF);
  const std::string_view bytes = text.substr(0, is_valid ? end - start : 1);
  text.remove_prefix(bytes.size());
  return {is_valid ? std::optional(code) : std::nullopt, bytes};
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    if (!take_character(text).code) return false;
  }
  return true;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    if (const auto [code, bytes] = take_character(text); code && !steers_terminal(*code)) {
      result += bytes;
    } else {
      for (const unsigned char byte : bytes) result += formatted("\\x{:02x}", byte);
    }
  }
  return result;
}

std::string one_line(std::string_view text) {
  return replaced(replaced(printable(text), "\n", "\\n"), "\t", "\\t");
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 200;
  return formatted("'{}{}'", one_line(text.substr(0, kLongest)),
                   text.size() > kLongest ? "..." : "");
}

std::optional<int64_t> parse_bytes(std::string_view text) {
  static const std::map<std::string, double> units = {
      {"", 1},         {"b", 1},    {"k", 0x1p10}, {"kib", 0x1p10}, {"kb", 1e3}, {"m", 0x1p20},
      {"mib", 0x1p20}, {"mb", 1e6}, {"g", 0x1p30}, {"gib", 0x1p30}, {"gb", 1e9}};
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const auto unit = units.find(lowercase(trim(text.substr(end - text.data()))));
  if (error != std::errc() || unit == units.end()) return {};
  const double bytes = count * unit->second;
  if (!(bytes >= 0 && bytes < 0x1p62) || bytes != std::floor(bytes)) return {};
  return int64_t(bytes);
}

std::string format_bytes(double bytes) {
  if (bytes < 1024) return formatted("{:.0f} bytes", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return formatted("{:.4g} {}", bytes, unit);
  }
  return formatted("{:.4g} TiB", bytes / 1024);
}

std::string counted(int64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_seconds(double seconds) {
  if (seconds < 10) return formatted("{:.2g} s", seconds);
  return seconds < 120 ? formatted("{:.0f} s", seconds) : formatted("{:.0f} min", seconds / 60);
}

}  // namespace sgemm
