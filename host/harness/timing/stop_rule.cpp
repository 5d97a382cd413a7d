#include "harness/timing/stop_rule.h"

#include <algorithm>

namespace sgemm {

std::optional<size_t> next_turn(const std::vector<const Series*>& all, double budget_seconds) {
  std::optional<size_t> next;
  bool needed = false;
  for (size_t i = 0; i < all.size(); i++) {
    const Series& series = *all[i];
    if (!series.empty() && series.seconds_spent() >= budget_seconds) continue;
    needed = needed || !series.stable();
    if (!next || series.seconds_spent() < all[*next]->seconds_spent()) next = i;
  }
  return needed ? next : std::nullopt;
}

std::optional<size_t> next_short_of(const std::vector<const Series*>& all, int64_t samples) {
  const auto fewest = std::ranges::min_element(all, {}, &Series::size);
  return fewest != all.end() && (*fewest)->size() < samples
             ? std::optional<size_t>(fewest - all.begin())
             : std::nullopt;
}

Turn plan_turn(double call_ms, bool warm_caches) {
  constexpr double kTurnMs = 40;
  constexpr double kLongCallMs = 100;
  const double most_samples = warm_caches ? 20 : 3;
  return {.warm_ups = warm_caches && call_ms < kLongCallMs ? 1 : 0,
          .samples = int(std::clamp(kTurnMs / std::max(call_ms, 1e-3), 1.0, most_samples))};
}

}  // namespace sgemm
