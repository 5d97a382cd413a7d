#include "check/hazards.h"

#include <algorithm>

#include "base/format.h"

namespace sgemm::grader {

void note_gap(const std::string& gap, Record& record) {
  if (gap.empty() || std::ranges::count(record.unchecked, gap) > 0) return;
  record.unchecked.push_back(gap);
  record.review.push_back("this costs no points, but it was not checked: " + gap);
}

void note_simulation(const Simulation& simulation, std::vector<Cause>& flaws, Record& record) {
  note_gap(simulation.gap, record);
  for (const Finding& finding : simulation.findings) {
    if (std::ranges::count(flaws, finding.cause) > 0) continue;
    flaws.push_back(finding.cause);
    record.findings.push_back(formatted("On {}, {}", to_string(simulation.sample), finding.text));
  }
}

void blame_all(Record& record, const Simulation& simulation) {
  record.hazards = record.hazards | simulation.hazards();
  record.message = simulation.findings.at(0).text;
}

std::vector<Cause> look_for_hazards(RaceCheck& races, KernelExecutor& executor, Record& record) {
  std::vector<Outcome*> shapes;
  for (Outcome& shape : record.shapes) {
    if (shape.status() != Status::timeout && shape.status() != Status::refused)
      shapes.push_back(&shape);
  }
  // Those whose points are at stake have the first claim on the budget.
  std::stable_partition(shapes.begin(), shapes.end(),
                        [](const Outcome* shape) { return shape->values_right; });
  std::vector<Cause> flaws;
  bool loss_is_explained = false;
  for (Outcome* shape : shapes) {
    // Nothing that is found can change the status or the points of such a shape.
    const bool is_lost = shape->status() == Status::unsafe && !shape->values_right;
    if (is_lost && std::exchange(loss_is_explained, true)) continue;
    const Launch launch = executor.recall(shape->launch);
    RaceVerdict verdict = races.on(launch, shape->run_as(), shape->status());
    if (!shape->values_right) verdict.gap.clear();
    note_simulation(verdict, flaws, record);
    *shape = verdict.amended(*shape);
    if (verdict.spoils_values) shape->values_right = false;
    if (verdict.on_tile_multiple &&
        launch.signature.entry == executor.recall(record.launch).signature.entry)
      blame_all(record, verdict);
  }
  return flaws;
}

}  // namespace sgemm::grader
