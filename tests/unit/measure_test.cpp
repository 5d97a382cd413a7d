#include "harness/timing/stop_rule.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

Series series_of(const std::vector<double>& times, double seconds_each = 0.01) {
  Series series;
  for (const double ms : times) series.add_turn({{ms, ms}}, seconds_each);
  return series;
}

}  // namespace

TEST_CASE("a median is stable after enough turns that agree") {
  CHECK_FALSE(series_of({5, 5, 5}).stable());
  CHECK(series_of({5, 5.01, 5, 4.99, 5, 5}).stable());
  CHECK_FALSE(series_of({5, 6, 5, 7, 4, 6}).stable());
  Series one_turn;
  one_turn.add_turn(std::vector<Sample>(50, {5, 5}), 0.1);
  CHECK_FALSE(one_turn.stable());
}

TEST_CASE("one sample has a median and no spread") {
  const Timing timing = series_of({7}).timing();
  CHECK(timing.median_ms == 7);
  CHECK_FALSE(timing.spread);
}

TEST_CASE("event times that the host's clock contradicts give way to it") {
  for (const double event_ms : {0.0, -3.0, 4.0, 9000.0}) {
    Series series;
    series.add_turn({{event_ms, 300}}, 1);
    CHECK(series.timing().median_ms == 300);
    CHECK(series.timing().by_host_clock);
  }
  Series series;
  series.add_turn({{0.01, 0.05}}, 1);
  CHECK(series.timing().median_ms == 0.01);
}

TEST_CASE("turns go to the row that has had least time, until none needs more") {
  const Series stable = series_of({5, 5, 5, 5, 5, 5});
  const Series noisy = series_of({1, 2, 3, 4, 5, 6, 7, 8});
  const Series spent = series_of({900}, 2);
  const Series fresh;
  CHECK(until_stable(1, true)({spent, noisy, stable}).value().index == 2);
  CHECK(until_stable(1e-9, true)({spent, fresh}).value().index == 1);
  CHECK_FALSE(until_stable(1, true)({spent, stable}));
}

TEST_CASE("long calls and flushed caches get no warm-up") {
  CHECK(plan_turn(0, 0.01, true).warm_ups == 1);
  CHECK(plan_turn(0, 0.01, false).warm_ups == 0);
  CHECK(plan_turn(0, 3000, true).warm_ups == 0);
  CHECK(plan_turn(0, 3000, true).samples == 1);
}
