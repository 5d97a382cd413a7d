#include "base/status.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/strings.h"

namespace sgemm {
namespace {

// In the order of Status.
constexpr std::array<std::string_view, 11> kStatusWords = {
    "ok",      "wrong",     "unsafe",      "crash",   "timeout", "build_error",
    "refused", "no_launch", "unsupported", "partial", "missing"};
static_assert(kStatusWords.size() == size_t(Status::missing) + 1);

}  // namespace

std::string_view to_string(Status status) { return kStatusWords.at(size_t(status)); }

Status parse_status(std::string_view word) {
  const auto* found = std::find(kStatusWords.begin(), kStatusWords.end(), word);
  if (found == kStatusWords.end()) throw InputError(quote(word) + " is not a status");
  return Status(found - kStatusWords.begin());
}

}  // namespace sgemm
