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

struct CauseEntry {
  std::string_view word;
  Status status;
};

// In the order of Cause. The first of each status is its plainest.
constexpr auto kCauses = std::to_array<CauseEntry>({{"none", Status::ok},
                                                    {"wrong_result", Status::wrong},
                                                    {"stale_result", Status::wrong},
                                                    {"ignored_launch", Status::wrong},
                                                    {"overrun", Status::unsafe},
                                                    {"changed_input", Status::unsafe},
                                                    {"race", Status::unsafe},
                                                    {"race_between_groups", Status::unsafe},
                                                    {"divergence", Status::unsafe},
                                                    {"uninitialised", Status::unsafe},
                                                    {"crash", Status::crash},
                                                    {"exit", Status::crash},
                                                    {"outside_kill", Status::crash},
                                                    {"timeout", Status::timeout},
                                                    {"build_error", Status::build_error},
                                                    {"undefined_name", Status::build_error},
                                                    {"dialect", Status::build_error},
                                                    {"refused", Status::refused},
                                                    {"bad_signature", Status::refused},
                                                    {"bad_work_group", Status::refused},
                                                    {"over_limit", Status::refused},
                                                    {"no_launch", Status::no_launch},
                                                    {"unsupported", Status::unsupported},
                                                    {"driver", Status::unsupported},
                                                    {"missing", Status::missing}});
static_assert(kCauses.size() == size_t(Cause::missing) + 1);

}  // namespace

std::string_view to_string(Status status) { return kStatusWords.at(size_t(status)); }

Status parse_status(std::string_view word) {
  const auto* found = std::find(kStatusWords.begin(), kStatusWords.end(), word);
  if (found == kStatusWords.end()) throw InputError(quote(word) + " is not a status");
  return Status(found - kStatusWords.begin());
}

Status status_of(Cause cause) { return kCauses.at(size_t(cause)).status; }

Cause plain_cause(Status status) {
  const auto* found = std::ranges::find(kCauses, status, &CauseEntry::status);
  if (found == kCauses.end())
    throw InputError(quote(to_string(status)) + " is no status of a trial");
  return Cause(found - kCauses.begin());
}

std::string_view to_string(Cause cause) { return kCauses.at(size_t(cause)).word; }

Cause parse_cause(std::string_view word) {
  const auto* found = std::ranges::find(kCauses, word, &CauseEntry::word);
  if (found == kCauses.end()) throw InputError(quote(word) + " is not a cause");
  return Cause(found - kCauses.begin());
}

}  // namespace sgemm
