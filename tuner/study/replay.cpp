#include "study/replay.h"

#include <algorithm>

namespace sgemm {

TuningResult replay(const RecordedSpace& recorded, Strategy strategy, int64_t count,
                    uint64_t seed) {
  // With a budget for all of a large space, a model would take minutes to change only the order.
  constexpr int64_t kLarge = 1000;
  const int64_t size = std::ssize(recorded.entries);
  if (strategy == Strategy::model && count >= size && size > kLarge)
    strategy = Strategy::exhaustive;
  TuningResult result{.kernel = recorded.kernel,
                      .device = {.name = recorded.device},
                      .strategy = strategy,
                      .seed = seed,
                      .axes = recorded.axes,
                      .allowed = size};
  std::vector<Point> points;
  for (const auto& [point, entry] : recorded.entries) {
    points.push_back(point);
    if (entry.status == Status::ok)
      result.optimum_ms = std::min(entry.ms, result.optimum_ms.value_or(entry.ms));
  }
  const Space space(recorded.axes, std::move(points));
  result.combinations = space.combinations();

  const std::unique_ptr<Search> search = make_search(strategy, space, seed);
  while (std::ssize(result.evaluations) < count) {
    const auto point = search->next();
    if (!point) break;
    const RecordedSpace::Entry& entry = recorded.entries.at(*point);
    const bool ok = entry.status == Status::ok;
    const Evaluation& evaluation = result.evaluations.emplace_back(Evaluation{
        space.values_at(*point),
        ok ? timed_at({entry.ms}) : failed({}, plain_cause(entry.status), entry.message)});
    if (ok && (!result.best || entry.ms < result.best->median_ms))
      result.best = {evaluation.parameters, entry.ms};
    search->record(*point, evaluation.median_ms());
  }
  return result;
}

}  // namespace sgemm
