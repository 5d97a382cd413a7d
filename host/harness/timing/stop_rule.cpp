#include "harness/timing/stop_rule.h"

#include <algorithm>

namespace sgemm {

Turn plan_turn(size_t index, double call_ms, bool warm_caches) {
  constexpr double kTurnMs = 40;
  constexpr double kLongCallMs = 100;
  const double most_samples = warm_caches ? 20 : 3;
  return {.index = index,
          .warm_ups = warm_caches && call_ms < kLongCallMs ? 1 : 0,
          .samples = int(std::clamp(kTurnMs / std::max(call_ms, 1e-3), 1.0, most_samples))};
}

StopRule until_stable(double budget_seconds, bool warm_caches) {
  return [=](const std::vector<Series>& all) -> std::optional<Turn> {
    std::optional<size_t> next;
    bool needed = false;
    for (size_t i = 0; i < all.size(); i++) {
      const Series& series = all[i];
      if (series.has_failed || (!series.empty() && series.seconds_spent() >= budget_seconds))
        continue;
      needed = needed || !series.stable();
      if (!next || series.seconds_spent() < all[*next].seconds_spent()) next = i;
    }
    if (!needed) return std::nullopt;
    return plan_turn(*next, all[*next].expected_ms, warm_caches);
  };
}

StopRule until_count(int64_t samples, bool warm_caches) {
  return [=](const std::vector<Series>& all) -> std::optional<Turn> {
    const auto lack = [&](const Series& series) {
      return series.has_failed ? 0 : samples - series.size();
    };
    const auto next = std::ranges::max_element(all, {}, lack);
    if (next == all.end() || lack(*next) <= 0) return std::nullopt;
    Turn turn = plan_turn(next - all.begin(), next->expected_ms, warm_caches);
    turn.samples = int(std::min<int64_t>(turn.samples, lack(*next)));
    return turn;
  };
}

}  // namespace sgemm
