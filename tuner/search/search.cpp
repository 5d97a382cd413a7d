#include "search/search.h"

#include "base/error.h"
#include "base/strings.h"

namespace sgemm {
namespace {

struct ExhaustiveSearch : Search {
  using Search::Search;
  std::optional<Point> next() override { return take_in_order(); }
};

struct RandomSearch : Search {
  using Search::Search;
  std::optional<Point> next() override { return take_at_random(); }
};

}  // namespace

std::string_view to_string(Strategy strategy) {
  if (strategy == Strategy::model) return "model";
  return strategy == Strategy::random ? "random" : "exhaustive";
}

Strategy parse_strategy(std::string_view text) {
  for (const Strategy strategy : {Strategy::model, Strategy::random, Strategy::exhaustive}) {
    if (lowercase(text) == to_string(strategy)) return strategy;
  }
  throw InputError("--strategy must be model, random or exhaustive, not " + quote(text));
}

bool Search::take(const Point& point) {
  if (!seen_.insert(point).second) return false;
  const bool passes = !screen_ || screen_(point);
  screened_in_a_row_ = passes ? 0 : screened_in_a_row_ + 1;
  return passes;
}

// A space that is too large to list could keep the screen busy for days.
bool Search::gave_up() const {
  constexpr int kPatience = 20'000;
  return screened_in_a_row_ > kPatience;
}

std::optional<Point> Search::take_in_order() {
  while (auto point = space_.after(cursor_)) {
    cursor_ = point;
    if (take(*point)) return point;
    if (gave_up()) break;
  }
  return std::nullopt;
}

std::optional<Point> Search::take_at_random() {
  constexpr int kMostMisses = 1000;
  for (int misses = 0; misses < kMostMisses && !gave_up();) {
    auto point = space_.sample(random_);
    if (!point || !is_new(*point)) {
      misses++;
    } else if (take(*point)) {
      return point;
    }
  }
  return take_in_order();  // the last few
}

std::unique_ptr<Search> make_search(Strategy strategy, const Space& space, uint64_t seed,
                                    Search::Screen screen) {
  if (strategy == Strategy::model) return make_model_search(space, seed, std::move(screen));
  if (strategy == Strategy::random)
    return std::make_unique<RandomSearch>(space, seed, std::move(screen));
  return std::make_unique<ExhaustiveSearch>(space, seed, std::move(screen));
}

}  // namespace sgemm
