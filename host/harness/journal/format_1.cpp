#include "harness/journal/format_1.h"

#include "base/strings.h"
#include "harness/journal/outcome_json.h"

namespace sgemm {
namespace {

// Format 1 had no causes. These words are its own, and do not follow today's messages.
Cause cause_1(const Json& stored) {
  const std::string message = stored.at("message");
  if (contains(message, "was killed by SIGKILL") || contains(message, "was killed by SIGTERM"))
    return Cause::outside_kill;
  return plain_cause(parse_status(stored.at("status").get<std::string>()));
}

Json shape_1(Json shape) {
  if (shape.is_array()) shape = {{"m", shape.at(0)}, {"n", shape.at(1)}, {"k", shape.at(2)}};
  shape.emplace("batch", 1);
  return shape;
}

Json launch_1(const Json& launch) {
  Json whole = LaunchUsed{};
  whole.update(launch);
  return whole;
}

Json coverage_1(Json coverage) {
  for (Json& shapes : coverage) {
    for (Json& shape : shapes) shape = shape_1(shape);
  }
  return coverage;
}

Outcome tuned_outcome_1(const Json& stored, const std::vector<double>& times_ms) {
  Outcome outcome = times_ms.empty() ? Outcome{} : timed_at(times_ms);
  outcome.launch.manifest = stored.value("manifest", "");
  if (outcome.timing)
    outcome.timing->uncertainty = stored.value("uncertainty", Json()).get<std::optional<double>>();
  return cause_1(stored) == Cause::none ? outcome
                                        : failed(outcome, cause_1(stored), stored.at("message"));
}

Json final_1(const Json& line) {
  Json rows = Json::array();
  for (const Json& row : line.at("rows")) {
    const Json& ms = row.at("median_ms");
    rows.push_back(
        {{"parameters", row.at("params")},
         {"is_original", row.at("is_original")},
         {"may_win", row.at("may_win")},
         {"outcome", tuned_outcome_1(row, ms.is_null() ? std::vector<double>{}
                                                       : std::vector{ms.get<double>()})}});
  }
  const Json checker = line.value("checker", Json::object());
  return {{"rows", rows},
          {"clblast_ms", line.at("clblast_ms")},
          {"winners_coverage", coverage_1(line.at("shapes"))},
          {"checker_version", checker.value("version", 1)},
          {"had_oclgrind", checker.value("had_oclgrind", false)},
          {"unchecked", checker.value("unchecked", Json::array())}};
}

Json graded_record_1(Json record) {
  for (Json& shape : record.at("shapes")) {
    if (shape.at("run_as") != shape.at("shape")) shape["padded_to"] = shape_1(shape["run_as"]);
    shape.update({{"cause", cause_1(shape)},
                  {"shape", shape_1(shape["shape"])},
                  {"launch", launch_1(shape.at("launch"))}});
  }
  record["candidates"] = Json::array();
  for (const Json& launch : record.at("contenders"))
    record["candidates"].push_back(launch_1(launch));
  record["launch"] = launch_1(record.at("launch"));
  record["picture"]["shape"] = shape_1(record.at("picture").at("shape"));
  record["picture"].emplace("example", "");
  for (const char* key : {"host_timing", "oclgrind", "entry", "doubt", "replaced"})
    record.emplace(key, "");
  for (const char* key : {"handed_out", "others"}) record.emplace(key, Json::array());
  return record;
}

Json bench_outcomes_1(Json outcomes) {
  for (Json& outcome : outcomes) {
    const Json geometry = outcome.at("geometry");
    outcome.at("route").emplace("repaired", nullptr);
    outcome.update({{"cause", cause_1(outcome)},
                    {"values_right", outcome["status"] == "ok"},
                    {"settings", outcome.at("launch")},
                    {"launch", launch_1(geometry.is_null() ? Json::object() : geometry)}});
  }
  return outcomes;
}

}  // namespace

Json from_tuning_line_1(const Json& line) {
  Json record = {
      {"kind", line.at("kind")}, {"key", line.at("study")}, {"timeout", line.at("timeout")}};
  if (line["kind"] == "final") {
    record["final"] = final_1(line);
    return record;
  }
  const Json evaluation = {{"parameters", line.at("params")},
                           {"outcome", tuned_outcome_1(line, line.at("times_ms"))},
                           {"failed_at_edges", line.at("failed_at_edges")},
                           {"seconds", line.at("seconds")},
                           {"timestamp", line.at("timestamp")}};
  if (line["kind"] == "evaluation") {
    record["evaluation"] = evaluation;
  } else {
    record["original"] = {{"evaluation", evaluation},
                          {"coverage", coverage_1(line.at("shapes"))},
                          {"local_is_free", line.at("local_is_free")}};
  }
  return record;
}

Json from_record_file_1(const Json& file) {
  if (file.contains("record"))
    return {{"kind", "submission"}, {"submission", graded_record_1(file["record"])}};
  if (file.contains("yardsticks"))
    return {{"kind", "baselines"}, {"baselines", file["yardsticks"]}};
  if (file.contains("outcomes"))
    return {{"kind", "outcomes"}, {"outcomes", bench_outcomes_1(file["outcomes"])}};
  return {};
}

}  // namespace sgemm
