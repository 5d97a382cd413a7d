#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/statistics.h"
#include "search/gaussian_process.h"
#include "search/search.h"

namespace sgemm {
namespace {

// A fit takes the cube of its points, so a long search gives the models only this many.
constexpr size_t kMostModelled = 250;

double normal_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double expected_improvement(const Prediction& prediction, double best) {
  const double z = (best - prediction.mean) / prediction.deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return prediction.deviation * (z * normal_below(z) + density);
}

// The first half of kMostModelled, and the rest evenly from those that follow.
template <class Item>
std::vector<Item> thinned(const std::vector<Item>& items) {
  if (items.size() <= kMostModelled) return items;
  constexpr size_t kHalf = kMostModelled / 2;
  std::vector<Item> kept(items.begin(), items.begin() + kHalf);
  for (size_t i = 0; i < kHalf; i++)
    kept.push_back(items[kHalf + i * (items.size() - kHalf) / kHalf]);
  return kept;
}

class ModelSearch : public Search {
  // Points with their log times or their promise, least first.
  using Ranking = std::vector<std::pair<double, Point>>;

 public:
  ModelSearch(const Space& space, uint64_t seed, Screen screen)
      : Search(space, seed, std::move(screen)), times_(space.axes()), successes_(space.axes()) {}

  std::optional<Point> next() override {
    constexpr size_t kRandomStart = 10;
    // Where most draws fail, more of them would tell less than the surroundings of a success.
    const bool mostly_failing = failed_.size() >= timed_.size() + 3;
    const bool can_model =
        !timed_.empty() && (mostly_failing || timed_.size() + failed_.size() >= kRandomStart);
    std::optional<Point> point = can_model ? take_most_promising() : std::nullopt;
    if (!point) point = take_at_random();
    if (point) pending_.insert(*point);
    return point;
  }

  void record(const Point& point, std::optional<double> ms) override {
    Search::record(point, ms);
    pending_.erase(point);
    if (ms) {
      const std::pair entry(std::log(*ms), point);
      timed_.insert(std::ranges::upper_bound(timed_, entry), entry);
    } else {
      failed_.insert(failed_.begin(), point);
    }
  }

 private:
  // The weights settle as the points grow many, and a step grows dear.
  int fit_steps() const {
    const size_t count = timed_.size() + failed_.size();
    return count <= kMostModelled / 2 ? 3 : int{count % 4 == 0};
  }

  // Returns the value to improve on.
  double fit_times() {
    std::vector<Point> points;
    std::vector<double> values;
    for (const auto& [log_time, point] : thinned(timed_)) {
      points.push_back(point);
      values.push_back(log_time);
    }
    // How slow a slow configuration is matters little, and its cliffs would make the model rough.
    // So the model is of a negative power of the time.
    const double least = values.front();
    constexpr double kLeastScale = 0.3;
    const double scale = std::max(median(values) - least, kLeastScale);
    for (double& value : values) value = -std::exp((least - value) / scale);
    times_.fit(points, values, fit_steps());
    double best = values.front();
    if (pending_.empty()) return best;

    // Points under way count as having come out as predicted, so that a batch spreads out.
    const std::vector<Point> pending(pending_.begin(), pending_.end());
    for (const Prediction& prediction : times_.predict(pending)) {
      values.push_back(prediction.mean);
      best = std::min(best, prediction.mean);
    }
    points.insert(points.end(), pending.begin(), pending.end());
    times_.fit(points, values, 0);
    return best;
  }

  void fit_successes() {
    std::vector<Point> points = thinned(failed_);
    std::vector<double> values(points.size(), -1);
    for (const auto& [log_time, point] : thinned(timed_)) points.push_back(point);
    values.resize(points.size(), 1);
    successes_.fit(points, values, std::min(1, fit_steps()));
  }

  // Constraints often tie two parameters together, so some neighbours differ in two or three.
  void add_neighbours(const Point& point, std::set<Point>& pool) {
    constexpr int kTries = 150;
    const std::vector<Axis>& axes = space().axes();
    for (int attempt = 0; attempt < kTries; attempt++) {
      Point other = point;
      for (int change = 0; change <= attempt % 3; change++) {
        const size_t axis = varied_[random().below(varied_.size())];
        const int count = int(axes[axis].values.size());
        const int next_door =
            std::clamp(other[axis] + (random().below(2) == 0 ? 1 : -1), 0, count - 1);
        other[axis] = random().below(2) == 0 ? next_door : int(random().below(count));
      }
      if (is_new(other) && space().allows(other)) pool.insert(other);
    }
  }

  std::set<Point> first_pool() {
    constexpr size_t kSampled = 500;
    constexpr size_t kBestFew = 5;
    std::set<Point> pool(runners_up_.begin(), runners_up_.end());
    if (const auto* all = space().listing(); all != nullptr && all->size() <= 2 * kSampled) {
      pool.insert(all->begin(), all->end());
    } else {
      for (size_t i = 0; i < kSampled; i++) {
        if (const auto point = space().sample(random())) pool.insert(*point);
      }
      for (size_t i = 0; i < std::min(kBestFew, timed_.size()); i++)
        add_neighbours(timed_[i].second, pool);
    }
    std::erase_if(pool, [&](const Point& point) { return !is_new(point); });
    return pool;
  }

  void rank(const std::set<Point>& pool, double best, Ranking& ranking) const {
    const std::vector<Point> points(pool.begin(), pool.end());
    const std::vector<Prediction> times = times_.predict(points);
    const auto chances = failed_.empty() ? std::vector<Prediction>() : successes_.predict(points);
    for (size_t i = 0; i < points.size(); i++) {
      const double chance =
          chances.empty() ? 1 : normal_below(chances[i].mean / chances[i].deviation);
      ranking.emplace_back(-chance * expected_improvement(times[i], best), points[i]);
    }
    std::ranges::sort(ranking);
    ranking.erase(std::unique(ranking.begin(), ranking.end()), ranking.end());
  }

  // Ranks a pool of points rather than the space, and then the neighbours of the pool's best.
  std::optional<Point> take_most_promising() {
    constexpr size_t kClimbers = 4;
    constexpr size_t kRunnersUp = 100;
    const double best = fit_times();
    if (!failed_.empty()) fit_successes();
    Ranking ranking;
    rank(first_pool(), best, ranking);
    std::set<Point> nearby;
    for (size_t i = 0; i < std::min(kClimbers, ranking.size()); i++)
      add_neighbours(ranking[i].second, nearby);
    rank(nearby, best, ranking);

    std::optional<Point> taken;
    runners_up_.clear();
    for (const auto& [promise, point] : ranking) {
      if (!taken) {
        if (take(point)) taken = point;
      } else if (runners_up_.size() < kRunnersUp) {
        runners_up_.push_back(point);
      }
    }
    return taken;
  }

  std::vector<size_t> varied_axes() const {
    std::vector<size_t> varied;
    for (size_t i = 0; i < space().axes().size(); i++) {
      if (space().axes()[i].values.size() > 1) varied.push_back(i);
    }
    return varied;
  }

  std::vector<size_t> varied_ = varied_axes();
  Ranking timed_;
  std::vector<Point> failed_;  // the latest first
  std::set<Point> pending_;
  std::vector<Point> runners_up_;
  GaussianProcess times_;
  GaussianProcess successes_;
};

}  // namespace

std::unique_ptr<Search> make_model_search(const Space& space, uint64_t seed,
                                          Search::Screen screen) {
  return std::make_unique<ModelSearch>(space, seed, std::move(screen));
}

}  // namespace sgemm
