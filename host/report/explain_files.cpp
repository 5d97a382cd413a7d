// The JSON and the CSV of `sgemm explain`.

#include <cmath>

#include "base/json.h"
#include "report/csv_report.h"
#include "report/explain_report.h"

namespace sgemm {
namespace {

Json whole(double count) { return count < 0x1p63 ? Json(std::llround(count)) : Json(count); }

Json strategy_json(const ExplainedCase& explained, const StrategyCost& strategy) {
  const Cost& cost = strategy.plan.cost;
  const Schedule& schedule = strategy.plan.schedule;
  return {{"name", strategy.name},
          {"applies", strategy.applies()},
          {"tile_m", schedule.tile_m},
          {"tile_n", schedule.tile_n},
          {"merge", schedule.merge},
          {"flops", whole(cost.flops)},
          {"redundant_share", strategy.redundant_share()},
          {"read_bytes", whole(cost.read_bytes)},
          {"loaded_bytes", whole(cost.loaded_bytes)},
          {"written_bytes", whole(cost.written_bytes)},
          {"waves", strategy.waves()},
          {"flops_per_step", whole(strategy.flops_per_step())},
          {"steps_per_core", strategy.steps_per_core()},
          {"flops_per_core", whole(strategy.flops_per_core())},
          {"compute_us", cost.compute_us},
          {"memory_us", std::isinf(explained.machine.bandwidth) ? Json() : Json(cost.memory_us)},
          {"launch_us", cost.launch_us},
          {"predicted_us", cost.predicted_us},
          {"limit", strategy.limit()},
          {"measured_us", explained.measured_us(strategy)}};
}

Json case_json(const ExplainedCase& explained) {
  const auto [m, n, k, batch] = explained.question.shape;
  const Machine& machine = explained.machine;
  Json strategies = Json::array();
  for (const StrategyCost& strategy : explained.strategies) {
    strategies.push_back(strategy_json(explained, strategy));
    strategies.back()["params"] = strategy.plan.parameters;
    const auto measured = explained.measured.find(strategy.name);
    strategies.back()["status"] =
        measured != explained.measured.end() ? Json(to_string(measured->second.status())) : Json();
  }
  return {{"name", explained.name},
          {"m", m},
          {"n", n},
          {"k", k},
          {"batch", batch},
          {"dtype", explained.dtype},
          {"kernel", explained.is_of_fast() ? "fast" : "ideal"},
          {"cores", machine.cores},
          {"flops_per_second_per_core", machine.core_flops},
          {"bytes_per_second", std::isinf(machine.bandwidth) ? Json() : Json(machine.bandwidth)},
          {"strategies", strategies},
          {"recommended", recommend(explained.strategies).name}};
}

}  // namespace

std::string explanation_json(const ExplainResults& results) {
  Json document = {
      {"device", results.profile ? Json{{"name", results.profile->device.name}} : Json()}};
  if (results.from_file) {
    for (const ExplainedCase& explained : results.cases)
      document["cases"].push_back(case_json(explained));
  } else {
    document.update(case_json(results.cases.at(0)));
  }
  const std::optional<Accuracy> accuracy = accuracy_of(results.cases);
  document["accuracy"] = accuracy ? Json{{"median_error", accuracy->median_error},
                                         {"cases", accuracy->cases},
                                         {"good_choices", accuracy->good_choices}}
                                  : Json();
  return json_document(document);
}

std::string explanation_csv(const ExplainResults& results) {
  std::string csv;
  for (const ExplainedCase& explained : results.cases) {
    Json row = {{"format", 1}};
    row.update(case_json(explained));
    row.erase("strategies");
    Json best = strategy_json(explained, recommend(explained.strategies));
    for (const char* key : {"name", "applies", "merge"}) best.erase(key);
    row.update(best);
    if (csv.empty())
      csv = csv_line(text_of_each(row.items(), [](const auto& item) { return item.key(); }));
    csv += csv_line(row);
  }
  return csv;
}

}  // namespace sgemm
