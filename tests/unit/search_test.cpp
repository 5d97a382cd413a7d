#include "search/search.h"

#include <cmath>
#include <numeric>

#include "support/property.h"

using namespace sgemm;

namespace {

Axis counting_axis(const std::string& name, int count) {
  Axis axis{name, std::vector<int64_t>(count)};
  std::iota(axis.values.begin(), axis.values.end(), 1);
  return axis;
}

std::vector<Axis> nine_axes_of_ten() {
  std::vector<Axis> axes;
  for (const char name : std::string("abcdefghi")) axes.push_back(counting_axis({name}, 10));
  return axes;
}

template <class Time>
std::vector<Point> drive(Search& search, size_t count, Time time) {
  std::vector<Point> points;
  while (points.size() < count) {
    const auto point = search.next();
    if (!point) break;
    points.push_back(*point);
    search.record(*point, time(*point));
  }
  return points;
}

std::optional<double> bowl(const Point& point) {
  return 1 + std::pow(point[0] - 13, 2) / 20 + std::pow(point[1] - 4, 2) / 20;
}

}  // namespace

TEST_CASE("a space lists just the points at which its constraints hold") {
  check_property(40, [] {
    const int64_t limit = pick(0, 60);
    const Space space({counting_axis("a", int(pick(1, 7))), counting_axis("b", int(pick(1, 7)))},
                      {"a * b <= LIMIT", "6 % (a - 2) == 0"}, {{"LIMIT", limit}});
    std::vector<Point> expected;
    for (const int64_t a : space.axes()[0].values) {
      for (const int64_t b : space.axes()[1].values) {
        if (a * b <= limit && a != 2 && 6 % (a - 2) == 0)
          expected.push_back({int(a - 1), int(b - 1)});
      }
    }
    RC_ASSERT(*space.listing() == expected);
  });
}

TEST_CASE("each search gives every point once, but for those that are screened or known") {
  const auto strategy = GENERATE(Strategy::model, Strategy::random, Strategy::exhaustive);
  const Space space({counting_axis("a", 9), counting_axis("b", 2), counting_axis("c", 1)},
                    {"a != 5"}, {});
  const auto search =
      make_search(strategy, space, 1, [](const Point& point) { return point[0] != 0; });
  search->record({8, 1, 0}, 2.0);
  const std::vector<Point> points = drive(*search, 100, bowl);
  CHECK(points.size() == 13);
  CHECK(std::set(points.begin(), points.end()).size() == 13);
}

TEST_CASE("spaces of none, of one and of two points are searched to their end") {
  const auto strategy = GENERATE(Strategy::model, Strategy::random, Strategy::exhaustive);
  const auto count = [&](const Space& space) {
    return drive(*make_search(strategy, space, 1), 9, [](const Point&) { return 1.0; }).size();
  };
  CHECK(count(Space({counting_axis("a", 3)}, {"a > 3"}, {})) == 0);
  CHECK(count(Space({counting_axis("a", 3)}, {"M > 3"}, {{"M", 1}})) == 0);
  CHECK(count(Space({}, {}, {})) == 1);
  CHECK(count(Space({counting_axis("a", 1)}, {}, {})) == 1);
  CHECK(count(Space({counting_axis("a", 2)}, {}, {})) == 2);
}

TEST_CASE("a billion points are sampled and not listed, however few the constraints leave") {
  const auto strategy = GENERATE(Strategy::model, Strategy::random, Strategy::exhaustive);
  const Space space(nine_axes_of_ten(), {"a == b", "c == d", "e == f", "a + c == 11 || a == c"},
                    {});
  CHECK(space.combinations() == 1e9);
  CHECK(space.listing() == nullptr);
  const std::vector<Point> points = drive(*make_search(strategy, space, 1), 11, bowl);
  CHECK(std::set(points.begin(), points.end()).size() == 11);
  for (const Point& point : points)
    CHECK((point[0] == point[1] && point[2] == point[3] && point[4] == point[5]));
}

TEST_CASE("a seed fixes the search") {
  const Space space({counting_axis("a", 20), counting_axis("b", 10)}, {}, {});
  const auto points = [&](uint64_t seed) {
    return drive(*make_search(Strategy::model, space, seed), 13, bowl);
  };
  CHECK(points(1) == points(1));
  CHECK(points(1) != points(2));
}

TEST_CASE("the model finds an optimum at the edge of the configurations that fail") {
  const Space space({counting_axis("a", 25), counting_axis("b", 20)}, {}, {});
  const auto cliff = [](const Point& point) { return point[0] > 13 ? std::nullopt : bowl(point); };
  const std::vector<Point> points = drive(*make_search(Strategy::model, space, 1), 30, cliff);
  CHECK(std::count(points.begin(), points.end(), Point{13, 4}) == 1);
}

TEST_CASE("the model goes on when everything fails, or takes the same time") {
  const Space space({counting_axis("a", 5), counting_axis("b", 3)}, {}, {});
  const auto time = GENERATE(std::optional<double>(), std::optional(1.0));
  CHECK(drive(*make_search(Strategy::model, space, 1), 99, [&](const Point&) {
          return time;
        }).size() == 15);
}
