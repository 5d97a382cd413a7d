#include "study/budget.h"

#include <charconv>
#include <map>

#include "base/error.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// 0 if it is not a time.
double parse_seconds(std::string_view text) {
  static const std::map<std::string_view, double> units = {
      {"ms", 1e-3},    {"s", 1},    {"sec", 1},     {"seconds", 1},  {"m", 60},   {"min", 60},
      {"minutes", 60}, {"h", 3600}, {"hour", 3600}, {"hours", 3600}, {"d", 86400}};
  double seconds = 0;
  while (!text.empty()) {
    double amount = 0;
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), amount, std::chars_format::fixed);
    text.remove_prefix(end - text.data());
    const std::string_view word = text.substr(0, text.find_first_of("0123456789"));
    const auto unit = units.find(trim(word));
    if (error != std::errc() || amount < 0 || unit == units.end()) return 0;
    seconds += amount * unit->second;
    text.remove_prefix(word.size());
  }
  return seconds;
}

}  // namespace

Budget parse_budget(std::string_view text) {
  constexpr double kLongest = 1e9;
  if (const auto count = parse_integer(text); count && *count > 0) return {.count = count};
  if (const double seconds = parse_seconds(lowercase(text)); seconds > 0 && seconds < kLongest)
    return {.seconds = seconds};
  throw InputError(
      "--budget must be a count above 0 such as 100, or a time such as 90s, 10m or 2h, not " +
      quote(text));
}

}  // namespace sgemm
