#include "report/json_report.h"

#include "report/json_document.h"
#include "worker/linux/sandbox.h"

namespace sgemm {
namespace {

ReportJson outcome_json(const Results& results, const ShapeResults& shape, const Outcome& outcome) {
  const auto& timing = outcome.timing;
  const auto& transfers = outcome.transfers;
  ReportJson row = {{"kernel", outcome.kernel},
                    {"name", shape.name},
                    {"m", outcome.shape.m},
                    {"n", outcome.shape.n},
                    {"k", outcome.shape.k},
                    {"batch", outcome.shape.batch},
                    {"transpose_a", shape.transposed[kA]},
                    {"transpose_b", shape.transposed[kB]},
                    {"status", to_string(outcome.status)},
                    {"message", outcome.message},
                    {"median_ms", timing ? ReportJson(timing->median_ms) : ReportJson()},
                    {"spread", timing ? or_null(timing->spread) : ReportJson()},
                    {"samples", timing ? timing->samples : 0},
                    {"stable", timing && timing->stable},
                    {"gflops", or_null(outcome.gflops())}};
  for (const std::string& other : results.yardsticks())
    row["vs_" + other] = or_null(shape.speedup(outcome, other));
  const std::optional<SpeedLimit> limit = results.limit(outcome);
  row["limit_gflops"] = limit ? ReportJson(limit->gflops) : ReportJson();
  row["share_of_limit"] = or_null(results.share_of_limit(outcome));
  row["error"] = or_null(outcome.error);
  const Route& route = outcome.route;
  row["route"] = route.name().empty() ? ReportJson() : ReportJson(route.name());
  row["route_reason"] = route.reason().empty() ? ReportJson() : ReportJson(route.reason());
  row["repaired"] = or_null(route.repaired);
  row["upload_ms"] = transfers ? ReportJson(transfers->upload_ms) : ReportJson();
  row["download_ms"] = transfers ? ReportJson(transfers->download_ms) : ReportJson();
  row["settings"] = outcome.launch;
  row["tuning"] = outcome.tuning.empty() ? ReportJson() : ReportJson(outcome.tuning);
  row["launch"] = outcome.geometry ? ReportJson{{"entry", outcome.geometry->entry},
                                                {"local", outcome.geometry->local},
                                                {"global", outcome.geometry->global}}
                                   : ReportJson();
  row["devices"] = ReportJson::array();
  for (const DeviceShare& share : outcome.shares) {
    row["devices"].push_back({{"index", share.device},
                              {"rows", share.rows},
                              {"panels", share.panels},
                              {"median_ms", share.rows > 0 ? ReportJson(share.ms) : ReportJson()},
                              {"gflops", or_null(outcome.gflops_of(share))}});
  }
  row["notes"] = outcome.notes;
  row["output"] = outcome.output;
  return row;
}

ReportJson summary_json(const Results& results, const Summary& summary) {
  ReportJson row = {
      {"kernel", summary.kernel}, {"shapes", summary.shapes}, {"gflops", or_null(summary.gflops)}};
  const std::vector<std::string> others = results.yardsticks();
  for (size_t i = 0; i < others.size(); i++) row["vs_" + others[i]] = or_null(summary.speedups[i]);
  return row;
}

}  // namespace

std::string json_document(const ReportJson& keys) {
  ReportJson all = {{"format", 1}};
  all.update(keys);
  // Escaping all but ASCII keeps a kernel's text from steering a terminal.
  return all.dump(2, ' ', true, ReportJson::error_handler_t::replace) + "\n";
}

ReportJson device_json(const DeviceInfo& device) {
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
  ReportJson rows = ReportJson::array();
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      rows.push_back(outcome_json(results, shape, outcome));
      if (!with_values) continue;
      rows.back()["expected"] = outcome.first_expected;
      rows.back()["actual"] = outcome.first_actual;
    }
  }
  ReportJson means = ReportJson::array();
  for (const Summary& summary : summarise(results)) means.push_back(summary_json(results, summary));
  const std::optional<Way> way = results.settings.end_to_end;
  ReportJson devices = ReportJson::array();
  for (const DeviceInfo& device :
       results.devices.empty() ? std::vector{results.settings.device} : results.devices)
    devices.push_back(device_json(device));
  return json_document({{"device", device_json(results.settings.device)},
                        {"devices", devices},
                        {"data", to_string(results.data)},
                        {"seed", results.seed},
                        {"caches", results.settings.flush_caches ? "flushed" : "warm"},
                        {"end_to_end", way ? ReportJson(to_string(*way)) : ReportJson()},
                        {"results", rows},
                        {"geometric_means", means}});
}

std::string devices_json(const std::vector<DeviceInfo>& devices) {
  ReportJson rows = ReportJson::array();
  for (const DeviceInfo& device : devices) rows.push_back(device_json(device));
  return json_document({{"devices", rows}, {"sandbox", sandbox_obstacle().empty()}});
}

std::string written_json(const std::string& path, const std::vector<std::string>& files) {
  return json_document({{"path", path}, {"files", files}});
}

std::string error_json(const std::string& message, int exit_code) {
  return json_document({{"error", message}, {"exit_code", exit_code}});
}

}  // namespace sgemm
