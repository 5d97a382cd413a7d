#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string_view>

#include "search/space.h"

namespace sgemm {

enum class Strategy { model, random, exhaustive };

std::string_view to_string(Strategy strategy);
Strategy parse_strategy(std::string_view text);

// Chooses the configurations to evaluate. It never gives one twice, and knows no more of their
// times than record() has told it.
class Search {
 public:
  // A test that is too slow to be among the space's constraints. Each point meets it once at most.
  using Screen = std::function<bool(const Point&)>;

  // The space must outlive the search.
  Search(const Space& space, uint64_t seed, Screen screen)
      : space_(space), random_(seed), screen_(std::move(screen)) {}
  virtual ~Search() = default;

  // May be called again before the last point is recorded. Empty when none is left.
  virtual std::optional<Point> next() = 0;
  // For a point of the caller's choice: whether it is new and passes the screen. Either way it is
  // new no longer.
  bool take(const Point& point);
  // Also for points that were evaluated elsewhere. A failed one has no time.
  virtual void record(const Point& point, std::optional<double> /*ms*/) { seen_.insert(point); }

 protected:
  const Space& space() const { return space_; }
  Random& random() { return random_; }

  bool is_new(const Point& point) const { return !seen_.contains(point); }
  std::optional<Point> take_in_order();
  std::optional<Point> take_at_random();

 private:
  bool gave_up() const;

  const Space& space_;
  Random random_;
  Screen screen_;
  std::set<Point> seen_;
  std::optional<Point> cursor_;
  int screened_in_a_row_ = 0;
};

// Bayesian optimisation: takes the point with the highest expected improvement, by a model of the
// times so far, weighted by its chance to be right, by a model of the failures so far.
std::unique_ptr<Search> make_model_search(const Space& space, uint64_t seed, Search::Screen screen);

std::unique_ptr<Search> make_search(Strategy strategy, const Space& space, uint64_t seed,
                                    Search::Screen screen = nullptr);

}  // namespace sgemm
