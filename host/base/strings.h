#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sgemm {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replaced(std::string text, std::string_view part, std::string_view replacement);
bool contains(std::string_view text, std::string_view part);
bool is_identifier(std::string_view text);

// Decimal, with an optional sign and nothing else. Empty if it is not one, or does not fit.
std::optional<int64_t> parse_integer(std::string_view text);
// The same for a number such as 0.5 or 2e12, which takes no plus sign.
std::optional<double> parse_real(std::string_view text);

// A message of the JSON library's, less the "[json.exception...]" that opens it.
std::string_view without_json_tag(std::string_view message);

struct Character {
  std::optional<char32_t> code;  // none for a byte that is not UTF-8
  std::string_view bytes;
};

// Takes the first character off a text that is not empty.
Character take_character(std::string_view& text);
bool is_utf8(std::string_view text);

// Safe for a terminal: control characters other than newline and tab, direction overrides and
// bytes that are not UTF-8 become \xNN.
std::string printable(std::string_view text);

// The same, with newlines and tabs as \n and \t.
std::string one_line(std::string_view text);

// For messages: in single quotes, on one line, and cut short if long.
std::string quote(std::string_view text);

// "4096", "64MiB" or "1.5 g". K, M and G alone count in 1024s, and KB, MB and GB in 1000s.
std::optional<int64_t> parse_bytes(std::string_view text);

// "1 task" or "2 tasks"
std::string counted(int64_t count, std::string_view noun);
// "1.5 GiB"
std::string format_bytes(double bytes);
// "0.5 s", "40 s" or "12 min"
std::string format_seconds(double seconds);

}  // namespace sgemm
