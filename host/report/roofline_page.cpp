#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "base/strings.h"
#include "report/explain_report.h"
#include "report/page.h"

namespace sgemm {
namespace {

struct RooflinePoint {
  std::string label;
  double intensity;  // useful FLOP for each byte to or from memory
  double gflops;
  bool measured;
};

struct Roof {
  std::string label;
  double gflops;
};

// Whole decades that hold all the values.
LogAxis decades_around(const std::vector<double>& values, double start, double end) {
  return {std::pow(10, std::floor(std::log10(std::ranges::min(values) / 1.3))),
          std::pow(10, std::ceil(std::log10(std::ranges::max(values) * 1.3))), start, end};
}

Json ticks_of(const LogAxis& axis) {
  Json ticks;
  for (auto decade = std::lround(std::log10(axis.least));
       decade <= std::lround(std::log10(axis.most)); decade++) {
    const double value = std::pow(10, decade);
    ticks.push_back({{"at", pixels(axis.place(value))}, {"text", figure(value, 1)}});
  }
  return ticks;
}

// A kernel's memory traffic is not measured, so it is drawn as if it moved each matrix once.
std::vector<RooflinePoint> points_of(const ExplainResults& results) {
  std::vector<RooflinePoint> points;
  for (const ExplainedCase& explained : results.cases) {
    const Shape& shape = explained.question.shape;
    const std::string prefix = results.from_file        ? explained.name + ": "
                               : explained.is_of_fast() ? "fast: "
                                                        : "";
    for (const StrategyCost& strategy : explained.strategies) {
      if (results.from_file ? &strategy != &recommend(explained.strategies) : !strategy.applies())
        continue;
      const Cost& cost = strategy.plan.cost;
      const std::optional<double> us =
          explained.is_of_fast() ? explained.measured_us(strategy) : std::nullopt;
      points.push_back({prefix + strategy.name,
                        shape.flops() / (cost.read_bytes + cost.written_bytes),
                        shape.flops() / us.value_or(cost.predicted_us) / 1e3, us.has_value()});
    }
    for (const Outcome& outcome : explained.kernels) {
      if (const auto gflops = outcome.gflops()) {
        points.push_back({(results.from_file ? prefix : "") + outcome.kernel,
                          shape.flops() / double(shape.bytes()), *gflops, true});
      }
    }
  }
  return points;
}

std::vector<Roof> roofs_of(const ExplainResults& results) {
  std::vector<Roof> roofs;
  for (const ExplainedCase& explained : results.cases) {
    const double gflops = explained.machine.core_flops * double(explained.machine.cores) / 1e9;
    if (std::ranges::count(roofs, gflops, &Roof::gflops) == 0)
      roofs.push_back({explained.dtype, gflops});
  }
  const std::optional<double> tensor =
      results.profile ? results.profile->tensor_gflops() : std::nullopt;
  if (tensor && results.cases.front().is_of_fast()) roofs.push_back({"split", *tensor / 3});
  return roofs;
}

// Labels stand in a column on the right, in the order of their points, with a line to each.
Json marks_of(std::vector<RooflinePoint> points, const LogAxis& across, const LogAxis& up,
              double height) {
  constexpr double kLine = 14;
  std::ranges::stable_sort(points, std::greater(), &RooflinePoint::gflops);
  Json marks;
  double label_at = 0;
  for (const RooflinePoint& point : points) {
    const double lowest = height - kLine * double(points.size() - marks.size());
    label_at = std::min(std::max(label_at + kLine, up.place(point.gflops)), lowest);
    marks.push_back({{"label", one_line(point.label)},
                     {"gflops", figure(point.gflops, 3)},
                     {"kind", point.measured ? "measured" : "predicted"},
                     {"x", pixels(across.place(point.intensity))},
                     {"y", pixels(up.place(point.gflops))},
                     {"label_y", pixels(label_at)}});
  }
  return marks;
}

}  // namespace

std::string roofline_page(const ExplainResults& results) {
  const ExplainedCase& first = results.cases.at(0);
  const double gigabytes = first.machine.bandwidth / 1e9;
  const std::vector<RooflinePoint> points = points_of(results);
  const std::vector<Roof> roofs = roofs_of(results);
  std::vector<double> intensities;
  std::vector<double> speeds;
  for (const RooflinePoint& point : points) {
    intensities.push_back(point.intensity);
    speeds.push_back(point.gflops);
  }
  for (const Roof& roof : roofs) {
    speeds.insert(speeds.end(), {roof.gflops, roof.gflops / 3});
    if (!std::isinf(gigabytes)) intensities.push_back(roof.gflops / gigabytes);
  }
  const LogAxis across = decades_around(intensities, 70, 620);
  const LogAxis up = decades_around(speeds, 380, 20);

  Json lines;
  for (const Roof& roof : roofs) {
    // The slope starts where it enters the chart, from the left or from below.
    const double start = std::max(across.least, up.least / gigabytes);
    const double ridge = std::max(across.least, roof.gflops / gigabytes);
    lines.push_back(
        {{"label", formatted("{}: {} GFLOP/s", roof.label, figure(roof.gflops, 4))},
         {"y", pixels(up.place(roof.gflops))},
         {"path", formatted("M{} {}L{} {}H620", pixels(across.place(start)),
                            pixels(up.place(std::min(roof.gflops, start * gigabytes))),
                            pixels(across.place(ridge)), pixels(up.place(roof.gflops)))}});
  }
  const double height = std::max(430.0, 14.0 * double(points.size() + 2));
  return render_page("data/roofline_page.html",
                     {{"title", results.from_file ? formatted("{} cases", results.cases.size())
                                                  : to_string(first.question.shape)},
                      {"conditions", explain_conditions(results, first)},
                      {"verdict", explain_verdict(results)},
                      {"height", pixels(height)},
                      {"columns", ticks_of(across)},
                      {"levels", ticks_of(up)},
                      {"roofs", lines},
                      {"marks", marks_of(points, across, up, height)},
                      {"strategies", page_table(explain_table(results))}});
}

}  // namespace sgemm
