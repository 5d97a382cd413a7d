#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "harness/trial/candidates.h"
#include "publish/reports.h"
#include "publish/wording.h"
#include "report/page.h"
#include "report/table.h"

namespace sgemm::grader {
namespace {

// A section with its heading, or false.
PageData listed(const std::vector<std::string>& items) {
  return items.empty() ? PageData(false) : PageObject{{"items", page_texts(items)}};
}

PageData shapes_table(const Grade& grade, const Rubric& rubric) {
  std::vector<std::vector<std::string>> rows = {
      {"M×N×K", "status", "points", "local size", "remark"}};
  for (size_t i = 0; i < grade.record.shapes.size(); i++) {
    const Outcome& shape = grade.record.shapes[i];
    const bool counts = rubric.correctness && i < rubric.correctness->shapes.size();
    std::vector<std::string> remarks;
    if (!shape.message.empty()) remarks.push_back(shape.message);
    if (shape.status() != Status::ok && shape.values_right)
      remarks.emplace_back("its values are right");
    if (shape.run_as() != shape.shape) remarks.push_back("padded to " + to_string(shape.run_as()));
    if (shape.launch.options != grade.record.launch.options &&
        shape.launch.options.starts_with("--entry"))
      remarks.push_back("run with " + shape.launch.options);
    rows.push_back({to_string(shape.shape), std::string(to_string(shape.status())),
                    counts ? formatted("{} of {}", points_text(grade.mark.shape_points[i]),
                                       points_text(rubric.correctness->points_of(i)))
                           : "for speed",
                    local_text(shape.launch), join(remarks, "; ")});
  }
  return page_table(rows);
}

// Runs of like blocks become rectangles, in a view whose units are elements.
PageData picture_of(const FlawMap& map) {
  if (map.rows.empty()) return false;
  PageList marks;
  for (int64_t row = 0; row < std::ssize(map.rows); row++) {
    const std::string& blocks = map.rows[row];
    for (size_t first = 0, end = 0; first < blocks.size(); first = end) {
      end = std::min(blocks.find_first_not_of(blocks[first], first), blocks.size());
      if (blocks[first] == FlawMap::kRight) continue;
      marks.emplace_back(PageObject{{"kind", std::string(1, blocks[first])},
                                    {"x", std::to_string(int64_t(first) * map.block)},
                                    {"y", std::to_string(row * map.block)},
                                    {"across", std::to_string(int64_t(end - first) * map.block)},
                                    {"down", std::to_string(map.block)}});
    }
  }
  const Shape& shape = map.shape;
  const auto pixels = [&](int64_t size) {
    return std::to_string(std::max<int64_t>(12, 360 * size / std::max(shape.m, shape.n)));
  };
  return PageObject{
      {"marks", marks},
      {"shape", to_string(shape)},
      {"m", std::to_string(shape.m)},
      {"n", std::to_string(shape.n)},
      {"width", pixels(shape.n)},
      {"height", pixels(shape.m)},
      {"block",
       map.block > 1
           ? formatted(" A block of {0}×{0} is coloured if any of its elements is bad.", map.block)
           : ""}};
}

PageData speed_section(const Grade& grade, const Grades& grades) {
  if (!grade.mark.figures) return false;
  const SpeedFigures& figures = *grade.mark.figures;
  const SpeedScale& scale = *grades.rubric.speed;
  const SpeedRecord& speed = grade.record.speed;
  const std::string own = "this kernel";
  std::vector<Baseline> all = grades.baselines;
  // Where a kernel took turns with this one, that time is the fairer.
  for (auto& [name, ms] : all) {
    if (name == kBaselineName) ms = figures.median_ms * figures.vs_clblast;
    if (scale.reference && name == scale.reference->name)
      ms = figures.median_ms * figures.on_scale();
  }
  all.push_back({own, figures.median_ms});
  std::ranges::stable_sort(all, std::greater(), &Baseline::median_ms);
  PageList bars;
  for (const auto& [name, ms] : all) {
    bars.emplace_back(PageObject{{"name", name},
                                 {"own", name == own},
                                 {"gflops", figure(scale.shape.flops() / ms / 1e6, 3)},
                                 {"width", formatted("{:.1f}", 100 * all.back().median_ms / ms)}});
  }
  const std::string against =
      figures.vs_reference ? formatted(" and {} that of {}", figure(figures.vs_reference, 3, "x"),
                                       scale.reference->name)
                           : "";
  return PageObject{
      {"summary",
       printable(formatted(
           "On {} it takes {} ms{}: {} the speed of CLBlast{}, in the same turns. That is the "
           "median "
           "of {} calls{}.",
           to_string(scale.shape), figure(figures.median_ms, 3),
           grades.rubric.counts_transfers() ? " with its transfers" : "",
           figure(figures.vs_clblast, 3, "x"), against, speed.times_ms.size(),
           speed.measured_again ? ", as it was near a threshold and measured again" : ""))},
      {"scale", printable(scale_text(scale))},
      {"bars", bars},
      {"tried", listed(speed.tried)}};
}

}  // namespace

std::string feedback_page(const Grade& grade, const Grades& grades) {
  const Record& record = grade.record;
  std::vector<std::string> unchecked =
      record.shapes.empty() ? std::vector<std::string>{} : grades.unchecked;
  unchecked.insert(unchecked.end(), record.unchecked.begin(), record.unchecked.end());
  const auto text = [](const std::string& value) {
    return value.empty() ? PageData(false) : printable(value);
  };
  return render_page(
      "data/feedback_page.html",
      {{"id", one_line(grade.name.empty() || grade.name == grade.id
                           ? grade.id
                           : formatted("{} ({})", grade.name, grade.id))},
       {"title", text(grades.rubric.title)},
       {"file", text(grade.receipt.file +
                     (grade.receipt.host_file.empty() ? "" : " and " + grade.receipt.host_file))},
       {"conditions", printable(conditions_text(grades))},
       {"verdict", page_texts(verdict_lines(grade, grades.rubric))},
       {"message", text(grade.mark.message)},
       {"causes", listed(record.causes)},
       {"findings", listed(record.findings)},
       {"smallest", text(record.smallest_failure)},
       {"picture", picture_of(record.picture)},
       {"shapes", shapes_table(grade, grades.rubric)},
       {"speed", speed_section(grade, grades)},
       {"launch", text(record.launch.options)},
       {"notes", page_texts(notes_of(grade))},
       {"unchecked", listed(unchecked)},
       {"output", text(record.output)}});
}

}  // namespace sgemm::grader
