#include "output/convergence_chart.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "report/table.h"

namespace sgemm {
namespace {

constexpr double kLeft = 70;
constexpr double kRight = 780;
constexpr double kTop = 34;
constexpr double kBottom = 280;
constexpr double kFailuresAt = 14;

// Time runs upwards on a logarithmic scale.
struct ChartScale {
  double least_ms;
  double most_ms;
  int64_t count;

  double x(int64_t number) const {
    return kLeft + (kRight - kLeft) * (double(number) - 0.5) / double(count);
  }
  double y(double ms) const {
    return kBottom - (kBottom - kTop) * std::log(ms / least_ms) / std::log(most_ms / least_ms);
  }
};

std::string label(double x, double y, const char* anchor, const std::string& text) {
  return formatted(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, text);
}

std::string level(const char* style, double y) {
  return formatted(R"(<path class="{}" d="M{} {:.1f}H{}"/>)", style, kLeft, y, kRight);
}

std::string chart_axes(const ChartScale& scale) {
  constexpr int kSteps = 4;
  std::string svg = label(kLeft - 8, kFailuresAt + 4, "end", "failed") +
                    label((kLeft + kRight) / 2, kBottom + 38, "middle", "configurations evaluated");
  for (int step = 0; step <= kSteps; step++) {
    const double ms =
        scale.least_ms * std::pow(scale.most_ms / scale.least_ms, double(step) / kSteps);
    svg +=
        level("grid", scale.y(ms)) + label(kLeft - 8, scale.y(ms) + 4, "end", figure(ms, 3, " ms"));
    const int64_t number = std::max<int64_t>(1, scale.count * step / kSteps);
    svg += label(scale.x(number), kBottom + 18, "middle", std::to_string(number));
  }
  return svg;
}

}  // namespace

std::string convergence_chart(const TuningResult& result) {
  std::vector<double> times;
  for (const Evaluation& evaluation : result.evaluations) {
    if (const auto ms = evaluation.median_ms()) times.push_back(*ms);
  }
  if (times.empty()) return "";
  const auto mark = result.original ? result.original->evaluation.median_ms() : result.optimum_ms;
  if (mark) times.push_back(*mark);
  const auto [least, most] = std::minmax_element(times.begin(), times.end());
  const ChartScale scale{*least / 1.05, *most * 1.05, std::ssize(result.evaluations)};

  std::string svg =
      R"(<svg viewBox="0 0 800 324" role="img" aria-label="Convergence">)" + chart_axes(scale);
  if (mark) {
    svg += level("mark", scale.y(*mark)) +
           label(kRight, scale.y(*mark) - 5, "end", result.original ? "original" : "optimum");
  }
  std::string line;
  double best = HUGE_VAL;
  int64_t number = 0;
  for (const Evaluation& evaluation : result.evaluations) {
    const double x = scale.x(++number);
    const std::optional<double> ms = evaluation.median_ms();
    svg += formatted(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="3"/>)", ms ? "ok" : "failed",
                     x, ms ? scale.y(*ms) : kFailuresAt);
    if (!ms || *ms >= best) continue;
    best = *ms;
    line += formatted("{}{:.1f}{}{:.1f}", line.empty() ? "M" : "H", x, line.empty() ? " " : "V",
                      scale.y(best));
  }
  return svg + formatted(R"(<path class="best" d="{}H{}"/></svg>)", line, kRight);
}

}  // namespace sgemm
