#include "report/text_report.h"

#include "core/format.h"
#include "core/strings.h"
#include "report/table.h"
#include "trial/tuned_comparison.h"

namespace sgemm {
namespace {

using Cells = std::vector<std::string>;

std::string conditions(const Results& results) {
  const DeviceInfo& device = results.settings.device;
  const std::string data =
      describe(results.data) +
      (results.data == DataKind::file ? "" : formatted(", seed {}", results.seed));
  return formatted("{} ({}, {} compute units)\n{}; caches {}", one_line(device.name),
                   to_string(device.kind), device.compute_units, data,
                   results.settings.flush_caches ? "flushed" : "warm");
}

Cells headings(const Results& results) {
  Cells cells = {"kernel", "status", "median ms", "spread", "runs", "GFLOP/s"};
  for (const std::string& other : results.yardsticks()) cells.push_back("vs " + other);
  cells.emplace_back("error");
  return cells;
}

Cells cells_of(const Results& results, const ShapeResults& shape, const Outcome& outcome) {
  const auto& timing = outcome.timing;
  Cells cells = {outcome.kernel,
                 std::string(to_string(outcome.status)),
                 timing ? figure(timing->median_ms, 4) : "-",
                 timing && timing->spread ? formatted("{:.1f}%", 100 * *timing->spread) : "-",
                 timing ? std::to_string(timing->samples) : "-",
                 figure(outcome.gflops(), 4)};
  for (const std::string& other : results.yardsticks())
    cells.push_back(figure(shape.speedup(outcome, other), 3, "x"));
  cells.push_back(outcome.error ? formatted("{:.1e}", *outcome.error) : "-");
  return cells;
}

std::string fault_remark(const std::string& label, const Outcome& outcome) {
  return outcome.status == Status::ok
             ? ""
             : remark(label, formatted("{}: {}", to_string(outcome.status), outcome.message));
}

std::string transfers(const ShapeResults& shape, const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu)
    return "Transfers: none, as the device works in the host's memory\n";
  for (const Outcome& outcome : shape.outcomes) {
    if (!outcome.transfers) continue;
    return formatted("Transfers, not in the times above: A and B in {} ms, C out {} ms\n",
                     figure(outcome.transfers->upload_ms, 3),
                     figure(outcome.transfers->download_ms, 3));
  }
  return "";
}

std::string first_values(const ShapeResults& shape) {
  std::vector<Cells> rows = {{"element", "expected"}};
  for (const Outcome& outcome : shape.outcomes) {
    if (outcome.first_actual.empty()) continue;
    rows[0].push_back(outcome.kernel);
    for (size_t i = 0; i < outcome.first_actual.size(); i++) {
      if (rows.size() == i + 1) {
        rows.push_back({element_name(outcome.shape, kC, int64_t(i)),
                        formatted("{}", outcome.first_expected[i])});
      }
      rows[i + 1].push_back(formatted("{}", outcome.first_actual[i]));
    }
  }
  return "\n" + format_table(rows, 1);
}

}  // namespace

std::string format_run(const Results& results, bool with_values) {
  const ShapeResults& shape = results.shapes.at(0);
  std::vector<Cells> rows = {headings(results)};
  std::string remarks;
  for (const Outcome& outcome : shape.outcomes) {
    rows.push_back(cells_of(results, shape, outcome));
    remarks += fault_remark(outcome.kernel, outcome) + remark(outcome.kernel, outcome.launch);
    remarks += remark(outcome.kernel, outcome.tuning);
    for (const std::string& note : outcome.notes) remarks += remark(outcome.kernel, note);
    if (!trim(outcome.output).empty())
      remarks += remark(outcome.kernel, "printed:\n" + outcome.output);
  }
  return formatted("{} on {}\n\n{}\n{}{}{}", shape.name, conditions(results), format_table(rows, 2),
                   remarks, transfers(shape, results.settings.device),
                   with_values ? first_values(shape) : "");
}

std::string format_bench(const Results& results) {
  std::vector<Cells> rows = {headings(results)};
  rows[0].insert(rows[0].begin(), {"name", "shape"});
  std::string remarks;
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      const bool first = &outcome == &shape.outcomes.front();
      Cells& row = rows.emplace_back(cells_of(results, shape, outcome));
      row.insert(row.begin(), {first ? shape.name : "", first ? to_string(outcome.shape) : ""});
      const std::string label = outcome.kernel + " on " + shape.name;
      remarks += fault_remark(label, outcome) + remark(label, outcome.tuning);
      if (outcome.timing && outcome.timing->by_host_clock)
        remarks += remark(label, "timed by the host's clock");
    }
  }
  for (const Outcome& outcome : results.shapes.at(0).outcomes) {
    if (outcome.kernel != "fast" && outcome.kernel != kTunedBaselineName)
      remarks += remark(outcome.kernel, outcome.launch);
  }

  std::vector<Cells> means = {{"geometric mean", "shapes", "GFLOP/s"}};
  for (const std::string& other : results.yardsticks()) means[0].push_back("vs " + other);
  for (const Summary& summary : summarise(results)) {
    means.push_back({summary.kernel, formatted("{} of {}", summary.shapes, results.shapes.size()),
                     figure(summary.gflops, 4)});
    for (const auto& speedup : summary.speedups) means.back().push_back(figure(speedup, 3, "x"));
  }
  return formatted("{}\n\n{}\n{}\n{}", conditions(results), format_table(rows, 4),
                   format_table(means, 1), remarks);
}

std::string format_devices(const std::vector<DeviceInfo>& devices) {
  std::vector<Cells> rows = {
      {"index", "kind", "name", "platform", "driver", "units", "memory", "local", "work-group"}};
  for (const DeviceInfo& device : devices) {
    rows.push_back({std::to_string(device.index), to_string(device.kind), device.name,
                    device.platform, device.driver, std::to_string(device.compute_units),
                    format_bytes(double(device.memory_bytes)),
                    format_bytes(double(device.local_bytes)),
                    std::to_string(device.max_group_items)});
  }
  return format_table(rows, 5) + "\nDevice 0 is the default; --device chooses another.\n";
}

}  // namespace sgemm
