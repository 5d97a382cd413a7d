#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sgemm {

// When a search ends, if its space lasts that long. Each limit takes in the earlier runs.
struct Budget {
  std::optional<int64_t> count;
  std::optional<double> seconds;
};

constexpr int64_t kUsualCount = 100;

// Of a budget of time. The rest is for the final.
constexpr double kSearchShare = 0.8;

// "100", or a time such as "90s", "10m", "1.5h" or "1h30m".
Budget parse_budget(std::string_view text);

}  // namespace sgemm
