#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "output/tuning_reports.h"
#include "report/page.h"

namespace sgemm {

// The pixels are those of the <svg> in data/tuning_page.html.
Json convergence_chart(const TuningResult& result) {
  constexpr double kLeft = 70;
  constexpr double kRight = 780;
  constexpr double kTop = 34;
  constexpr double kBottom = 280;
  constexpr double kFailuresAt = 14;
  constexpr int kSteps = 4;
  std::vector<double> times;
  for (const Evaluation& evaluation : result.evaluations) {
    if (const auto ms = evaluation.median_ms()) times.push_back(*ms);
  }
  if (times.empty()) return {};
  const auto mark = result.original ? result.original->evaluation.median_ms() : result.optimum_ms;
  if (mark) times.push_back(*mark);
  const LogAxis up{std::ranges::min(times) / 1.05, std::ranges::max(times) * 1.05, kBottom, kTop};
  const int64_t count = std::ssize(result.evaluations);
  const auto across = [&](int64_t number) {
    return pixels(kLeft + (kRight - kLeft) * (double(number) - 0.5) / double(count));
  };

  Json chart;
  for (int step = 0; step <= kSteps; step++) {
    const double ms = up.least * std::pow(up.most / up.least, double(step) / kSteps);
    const int64_t number = std::max<int64_t>(1, count * step / kSteps);
    chart["ticks"].push_back({{"x", across(number)},
                              {"number", number},
                              {"y", pixels(up.place(ms))},
                              {"ms", figure(ms, 3)}});
  }
  if (mark)
    chart["mark"] = {{"y", pixels(up.place(*mark))},
                     {"text", result.original ? "original" : "optimum"}};
  std::string line;
  double best = HUGE_VAL;
  int64_t number = 0;
  for (const Evaluation& evaluation : result.evaluations) {
    const std::optional<double> ms = evaluation.median_ms();
    const std::string x = across(++number);
    const std::string y = pixels(ms ? up.place(*ms) : kFailuresAt);
    chart["points"].push_back({{"kind", ms ? "ok" : "failed"}, {"x", x}, {"y", y}});
    if (!ms || *ms >= best) continue;
    best = *ms;
    line += line.empty() ? formatted("M{} {}", x, y) : formatted("H{}V{}", x, y);
  }
  chart["line"] = line;
  return chart;
}

}  // namespace sgemm
