#include "harness/launch/parameter_names.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/strings.h"

namespace sgemm {
namespace {

// "numRowsA" and "num_rows_a" both give num, rows, a.
std::vector<std::string> words_of(const std::string& name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); i++) {
    const auto lower = [&](size_t at) { return name[at] >= 'a' && name[at] <= 'z'; };
    const bool hump = i > 0 && name[i] >= 'A' && name[i] <= 'Z' && (lower(i - 1) || lower(i + 1));
    if (hump) spaced += '_';
    spaced += name[i];
  }
  return split(lowercase(spaced), '_');
}

bool has_any(const std::vector<std::string>& words, const std::set<std::string>& wanted) {
  return std::ranges::any_of(words, [&](const auto& word) { return wanted.contains(word); });
}

}  // namespace

std::string matrix_by_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  if (has_any(words, {"a", "at", "agm", "lhs", "left"})) return "A";
  if (has_any(words, {"b", "bt", "bgm", "rhs", "right"})) return "B";
  return has_any(words, {"c", "cgm", "d", "out", "output", "result", "dst"}) ? "C" : "";
}

std::string size_by_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const std::string matrix = matrix_by_name(name);
  if (!matrix.empty() && has_any(words, {"row", "rows", "height", "h"}) && !names_stride(name))
    return matrix == "B" ? "K" : "M";
  if (!matrix.empty() &&
      (has_any(words, {"col", "cols", "columns", "width", "w"}) || names_stride(name)))
    return matrix == "A" ? "K" : "N";
  if (has_any(words, {"m", "mdim", "ha", "hc"})) return "M";
  if (has_any(words, {"n", "ndim", "wb", "wc"})) return "N";
  return has_any(words, {"k", "kdim", "wa", "hb"}) ? "K" : "";
}

std::string factor_by_name(const std::string& name) {
  const std::string lower = lowercase(name);
  if (contains(lower, "alpha") || contains(lower, "alfa")) return "alpha";
  if (contains(lower, "beta")) return "beta";
  return contains(lower, "bias") ? "0" : "";
}

std::string setting_by_name(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  const std::string joined = join(words, "");
  for (const char* leading : {"lda", "ldb", "ldc"}) {
    if (joined == leading || has_any(words, {leading})) return leading;
  }
  if (const std::string matrix = matrix_by_name(name); !matrix.empty() && has_any(words, {"ld"}))
    return "ld" + lowercase(matrix);
  if (contains(joined, "offset") || joined.starts_with("trans") ||
      has_any(words, {"off", "ofs", "offa", "offb", "offc", "ta", "tb", "trans", "transpose"}))
    return "0";
  if (contains(joined, "batch")) return names_stride(name) ? "0" : "1";
  return "";
}

bool names_stride(const std::string& name) {
  return has_any(words_of(name), {"stride", "pitch", "step"});
}

bool names_tile(const std::string& name) {
  const std::string lower = lowercase(name);
  return contains(lower, "tile") || contains(lower, "block") ||
         has_any(words_of(name), {"ts", "bs", "blk", "wg", "wgs", "wpt", "work", "works", "group"});
}

bool names_count(const std::string& name) {
  const std::string lower = lowercase(name);
  return contains(lower, "num") || contains(lower, "count") || lower.ends_with("tiles") ||
         lower.ends_with("blocks");
}

}  // namespace sgemm
