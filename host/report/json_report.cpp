#include "report/json_report.h"

#include "harness/worker/linux/confine.h"

namespace sgemm {
namespace {

Json summary_json(const Results& results, const Summary& summary) {
  Json row = {{"kernel", summary.kernel}, {"shapes", summary.shapes}, {"gflops", summary.gflops}};
  const std::vector<std::string> others = results.baselines();
  for (size_t i = 0; i < others.size(); i++) row["vs_" + others[i]] = summary.speedups[i];
  return row;
}

Json device_list(const std::vector<DeviceInfo>& devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) list.push_back(device_json(device));
  return list;
}

}  // namespace

Json result_entry(const Results& results, const ShapeResults& shape, const Outcome& outcome) {
  const auto& timing = outcome.timing;
  const auto& transfers = outcome.transfers;
  Json row = {
      {"kernel", outcome.kernel},
      {"entry", null_if_empty(outcome.launch.entry)},
      {"only_reported", results.only_reported.contains(outcome.kernel)},
      {"name", shape.name},
      {"m", outcome.shape.m},
      {"n", outcome.shape.n},
      {"k", outcome.shape.k},
      {"batch", outcome.shape.batch},
      {"transpose_a", shape.transposed[kA]},
      {"transpose_b", shape.transposed[kB]},
      {"status", to_string(outcome.status())},
      {"message", outcome.message},
      {"mistake", outcome.diagnosis.found() ? Json(to_string(outcome.diagnosis.mistake)) : Json()},
      {"median_ms", outcome.median_ms()},
      {"spread", timing ? timing->spread : std::nullopt},
      {"samples", timing ? timing->samples : 0},
      {"stable", timing && timing->stable},
      {"gflops", outcome.gflops()}};
  for (const std::string& other : results.baselines())
    row["vs_" + other] = shape.speedup(outcome, other);
  row["tied_with"] = shape.tied_with(outcome);
  const std::optional<SpeedLimit> limit = results.limit(outcome);
  row["limit_gflops"] = limit ? Json(limit->gflops) : Json();
  row["share_of_limit"] = results.share_of_limit(outcome);
  row["empty_launch_ms"] = outcome.empty_launch_ms;
  row["error"] = outcome.error;
  row["route"] = null_if_empty(outcome.route.name());
  row["route_reason"] = null_if_empty(outcome.route.reason());
  row["repaired"] = outcome.route.repaired;
  row["upload_ms"] = transfers ? Json(transfers->upload_ms) : Json();
  row["download_ms"] = transfers ? Json(transfers->download_ms) : Json();
  row["settings"] = outcome.settings;
  row["tuning"] = null_if_empty(outcome.tuning);
  row["launch"] = !outcome.launch.global.empty() ? Json{{"entry", outcome.launch.entry},
                                                        {"local", outcome.launch.local},
                                                        {"global", outcome.launch.global}}
                                                 : Json();
  row["devices"] = Json::array();
  for (const DeviceShare& share : outcome.shares) {
    row["devices"].push_back({{"index", share.device},
                              {"rows", share.rows},
                              {"panels", share.panels},
                              {"median_ms", share.rows > 0 ? Json(share.ms) : Json()},
                              {"gflops", outcome.gflops_of(share)}});
  }
  for (const StepShare& step : outcome.steps)
    row["steps"].push_back({{"entry", step.entry}, {"share", step.share}});
  row["notes"] = outcome.notes;
  row["output"] = outcome.output;
  return row;
}

Json device_json(const DeviceInfo& device) {
  return {{"index", device.index},
          {"name", device.name},
          {"kind", to_string(device.kind)},
          {"vendor", device.vendor},
          {"platform", device.platform},
          {"driver", device.driver},
          {"architecture", device.architecture},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory_bytes},
          {"max_buffer_bytes", device.max_buffer_bytes},
          {"local_bytes", device.local_bytes},
          {"max_work_group_size", device.max_group_items}};
}

std::string results_json(const Results& results, bool with_values) {
  Json rows = Json::array();
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      rows.push_back(result_entry(results, shape, outcome));
      if (!with_values) continue;
      rows.back()["expected"] = outcome.first.expected;
      rows.back()["actual"] = outcome.first.actual;
    }
  }
  Json means = Json::array();
  for (const Summary& summary : summarise(results)) means.push_back(summary_json(results, summary));
  const std::optional<TransferMode> mode = results.settings.end_to_end;
  return json_document({{"device", device_json(results.settings.device)},
                        {"devices", device_list(results.all_devices())},
                        {"data", to_string(results.data)},
                        {"seed", results.seed},
                        {"caches", results.caches()},
                        {"end_to_end", mode ? Json(to_string(*mode)) : Json()},
                        {"results", rows},
                        {"geometric_means", means}});
}

std::string devices_json(const std::vector<DeviceInfo>& devices) {
  return json_document(
      {{"devices", device_list(devices)}, {"sandbox", sandbox_obstacle().empty()}});
}

std::string written_json(const std::string& path, const std::vector<std::string>& files) {
  return json_document({{"path", path}, {"files", files}});
}

std::string error_json(const std::string& message, int exit_code) {
  return json_document({{"error", message}, {"exit_code", exit_code}});
}

}  // namespace sgemm
