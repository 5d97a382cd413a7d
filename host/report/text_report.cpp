#include "report/text_report.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/format.h"
#include "base/strings.h"
#include "harness/compare/tuned_comparison.h"
#include "harness/compare/versions.h"
#include "report/row_remarks.h"
#include "report/table.h"

namespace sgemm {
namespace {

std::string conditions(const Results& results) {
  const std::string data =
      describe(results.data) +
      (results.data == DataKind::file ? "" : formatted(", seed {}", results.seed));
  if (!results.devices.empty()) {
    std::string titles;
    for (const DeviceInfo& each : results.devices)
      titles += formatted("\ndevice {}: {}", each.index, device_title(each));
    return formatted("{}, in panels{}\n{}; end to end",
                     counted(std::ssize(results.devices), "device"), titles, data);
  }
  const std::optional<TransferMode> mode = results.settings.end_to_end;
  return formatted("{}\n{}; caches {}{}", device_title(results.settings.device), data,
                   results.caches(),
                   mode ? formatted("; end to end, with {} transfers", to_string(*mode)) : "");
}

Texts headings(const Results& results) {
  Texts cells = {"kernel", "status", "median ms", "spread", "runs", "GFLOP/s"};
  if (results.profile) cells.emplace_back("of limit");
  for (const std::string& other : results.baselines()) cells.push_back("vs " + other);
  cells.emplace_back("error");
  if (has_ties(results)) cells.emplace_back("tied");
  return cells;
}

Texts cells_of(const Results& results, const ShapeResults& shape, const Outcome& outcome) {
  const auto& timing = outcome.timing;
  Texts cells = {outcome.kernel,
                 std::string(to_string(outcome.status())),
                 figure(outcome.median_ms(), 4),
                 percentage(timing ? timing->spread : std::nullopt),
                 timing ? std::to_string(timing->samples) : "-",
                 figure(outcome.gflops(), 4)};
  if (results.profile) cells.push_back(percentage(results.share_of_limit(outcome)));
  for (const std::string& other : results.baselines())
    cells.push_back(figure(shape.speedup(outcome, other), 3, "x"));
  cells.push_back(outcome.error ? formatted("{:.1e}", *outcome.error) : "-");
  cells.push_back(tie_letters(shape, outcome));
  return cells;
}

std::string describe_route(const Route& route) {
  if (route.bits == 0) return "";
  if (!route.reason().empty()) {
    return formatted("route {}: {} of the work was done in FP32, because {}", route.name(),
                     route.used_tensor_cores() ? "some" : "all", route.reason());
  }
  std::string text = formatted(
      "route {}: the inputs were split into FP16 parts for the tensor cores", route.name());
  if (!route.repaired) return text;
  return *route.repaired == 0 ? text + ", and nothing needed repair"
                              : formatted("{}, and {}% of C was repaired in FP32", text,
                                          figure(100 * *route.repaired, 2));
}

// ", A transposed"
std::string describe_transposes(const Storage& transposed) {
  if (transposed == Storage{}) return "";
  return formatted(", {} transposed", !transposed[kB] ? "A" : !transposed[kA] ? "B" : "A and B");
}

// A remark that a kernel has for every shape is made once.
std::string bench_remarks(const Results& results,
                          const std::function<std::string(const Outcome&)>& text_of) {
  std::string remarks;
  for (const std::string& kernel : results.row_names()) {
    const Texts texts = text_of_each(results.shapes, [&](const ShapeResults& shape) {
      const Outcome* outcome = shape.row(kernel);
      return outcome != nullptr ? text_of(*outcome) : "";
    });
    if (texts.size() > 1 && std::ranges::count(texts, texts[0]) == std::ssize(texts)) {
      remarks += remark(kernel + " on every shape", texts[0]);
      continue;
    }
    for (size_t i = 0; i < texts.size(); i++)
      remarks += remark(kernel + " on " + results.shapes[i].name, texts[i]);
  }
  return remarks;
}

// Each limit once, on a single shape; and any kernel that passes its limit.
std::string limit_remarks(const Results& results) {
  if (!results.devices.empty()) return "";
  if (!results.profile)
    return "Run `sgemm probe` once to see each kernel's speed as a share of this device's limit.\n";
  std::set<std::string> lines;
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      const std::optional<SpeedLimit> limit = results.limit(outcome);
      if (limit && results.shapes.size() == 1)
        lines.insert(formatted("The limit on this shape is {} GFLOP/s, and is set by {}.\n",
                               figure(limit->gflops, 4), limit->cause));
      if (results.share_of_limit(outcome) > 1.0)
        lines.insert(
            "A kernel ran faster than the limit, so the device may have been busy when it was "
            "probed; run `sgemm probe` again.\n");
    }
  }
  return join({lines.begin(), lines.end()}, "");
}

// Where it is a tenth or more of a time.
std::string launch_floor(const Results& results) {
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      if (!outcome.timing || results.settings.end_to_end ||
          10 * outcome.empty_launch_ms.value_or(0) < outcome.timing->median_ms)
        continue;
      return formatted(
          "A launch that does nothing takes {} ms here, which is the floor for OpenCL kernels.\n",
          figure(outcome.empty_launch_ms, 2));
    }
  }
  return "";
}

std::string transfers(const ShapeResults& shape, const Settings& settings) {
  if (settings.end_to_end)
    return "Transfers are included in the times above, which come from the host's clock.\n";
  if (settings.device.kind == DeviceKind::cpu)
    return "Transfers are not needed, because this device works in the host's memory.\n";
  for (const Outcome& outcome : shape.outcomes) {
    if (!outcome.transfers) continue;
    return formatted(
        "Transfers are not included above: uploading A and B takes {} ms, and downloading C takes "
        "{} ms.\n",
        figure(outcome.transfers->upload_ms, 3), figure(outcome.transfers->download_ms, 3));
  }
  return "";
}

// With an empty line after it.
std::string shares_table(const Results& results) {
  TextRows rows = {{"name", "kernel", "device", "rows", "panels", "median ms", "GFLOP/s"}};
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      for (const DeviceShare& share : outcome.shares) {
        rows.push_back({results.shapes.size() > 1 ? shape.name : "", outcome.kernel,
                        std::to_string(share.device), std::to_string(share.rows),
                        std::to_string(share.panels), share.rows > 0 ? figure(share.ms, 4) : "-",
                        figure(outcome.gflops_of(share), 4)});
      }
    }
  }
  return rows.size() > 1
             ? format_table(without_empty_columns(rows), results.shapes.size() > 1 ? 2 : 1) + "\n"
             : "";
}

std::string first_values(const ShapeResults& shape) {
  TextRows rows = {{"element", "expected"}};
  for (const Outcome& outcome : shape.outcomes) {
    if (outcome.first.actual.empty()) continue;
    rows[0].push_back(outcome.kernel);
    for (size_t i = 0; i < outcome.first.actual.size(); i++) {
      if (rows.size() == i + 1) {
        rows.push_back({element_name(outcome.shape, kC, int64_t(i)),
                        formatted("{}", outcome.first.expected[i])});
      }
      rows[i + 1].push_back(formatted("{}", outcome.first.actual[i]));
    }
  }
  return "\n" + format_table(rows, 1);
}

}  // namespace

std::string device_title(const DeviceInfo& device) {
  return formatted("{} ({}, {})", one_line(device.name), to_string(device.kind),
                   counted(device.compute_units, "compute unit"));
}

std::string describe_fault(const Outcome& outcome) {
  return outcome.ok() ? "" : formatted("{}: {}", to_string(outcome.status()), outcome.message);
}

std::string describe_shapes(const std::vector<Shape>& shapes) {
  return join(text_of_each(shapes, [](const Shape& shape) { return to_string(shape); }), ", ");
}

std::string format_matrices(const Inputs& inputs, std::span<const float> c,
                            const std::string& kernel) {
  constexpr int64_t kMostShown = 16;
  std::string text;
  for (const Matrix matrix : kMatrices) {
    const std::span<const float> values = matrix == kA ? inputs.a : matrix == kB ? inputs.b : c;
    if (values.empty()) continue;
    const int64_t height = inputs.shape.rows(matrix);
    const int64_t width = inputs.shape.columns(matrix);
    TextRows rows(std::min(height, kMostShown));
    for (int64_t i = 0; i < std::ssize(rows); i++) {
      for (int64_t j = 0; j < std::min(width, kMostShown); j++)
        rows[i].push_back(formatted("{:+.3f}", values[i * width + j]));
    }
    text += formatted(
        "\n{}{}, {}x{}{}:\n{}", name_of(matrix), matrix == kC ? " of " + one_line(kernel) : "",
        height, width,
        std::max(height, width) > kMostShown || inputs.shape.batch > 1 ? ", top left corner" : "",
        format_table(rows, 0));
  }
  return text;
}

std::string format_run(const Results& results, bool with_values) {
  const ShapeResults& shape = results.shapes.at(0);
  TextRows rows = {headings(results)};
  std::string remarks;
  for (const Outcome& outcome : shape.outcomes) {
    rows.push_back(cells_of(results, shape, outcome));
    for (const std::string& text :
         {describe_fault(outcome), outcome.settings, describe_steps(outcome),
          describe_route(outcome.route), outcome.tuning})
      remarks += remark(outcome.kernel, text);
    for (const std::string& note : outcome.notes) remarks += remark(outcome.kernel, note);
    if (!trim(outcome.output).empty())
      remarks += remark(outcome.kernel, "printed:\n" + outcome.output);
  }
  return formatted("{} on {}\n\n{}\n{}{}{}", shape.name + describe_transposes(shape.transposed),
                   conditions(results), format_table(rows, 2),
                   shares_table(results) + remarks + row_legend(results) + limit_remarks(results) +
                       launch_floor(results),
                   transfers(shape, results.settings), with_values ? first_values(shape) : "");
}

std::string format_bench(const Results& results) {
  TextRows rows = {headings(results)};
  rows[0].insert(rows[0].begin(), {"name", "shape"});
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      const bool first = &outcome == &shape.outcomes.front();
      Texts& row = rows.emplace_back(cells_of(results, shape, outcome));
      row.insert(row.begin(),
                 {first ? shape.name : "",
                  first ? to_string(outcome.shape) + describe_transposes(shape.transposed) : ""});
    }
  }
  std::string remarks = bench_remarks(results, describe_fault);
  remarks += bench_remarks(results, [](const Outcome& outcome) {
    // `auto` opens its settings with the kernel that it takes.
    const std::string taken = is_version_of(outcome.kernel, "auto")
                                  ? outcome.settings.substr(0, outcome.settings.find(':'))
                                  : "";
    const std::string route = describe_route(outcome.route);
    return taken.empty() || route.empty() ? taken + route : taken + "; " + route;
  });
  remarks += bench_remarks(results, describe_steps);
  remarks += bench_remarks(results, [](const Outcome& outcome) { return outcome.tuning; });
  remarks +=
      bench_remarks(results, [](const Outcome& outcome) { return join(outcome.notes, "\n"); });
  // The settings of these kernels go with the shape, and are left to the JSON.
  const std::set<std::string_view> by_shape = {"fast", "split", "auto", kTunedBaselineName};
  for (const Outcome& outcome : results.shapes.at(0).outcomes) {
    const auto is_it = [&](std::string_view name) { return is_version_of(outcome.kernel, name); };
    if (std::ranges::none_of(by_shape, is_it)) remarks += remark(outcome.kernel, outcome.settings);
  }

  TextRows means = {{"geometric mean", "shapes", "GFLOP/s"}};
  for (const std::string& other : results.baselines()) means[0].push_back("vs " + other);
  for (const Summary& summary : summarise(results)) {
    means.push_back({summary.kernel, formatted("{} of {}", summary.shapes, results.shapes.size()),
                     figure(summary.gflops, 4)});
    for (const auto& speedup : summary.speedups) means.back().push_back(figure(speedup, 3, "x"));
  }
  return formatted("{}\n\n{}\n{}\n{}", conditions(results), format_table(rows, 4),
                   format_table(means, 1),
                   shares_table(results) + remarks + row_legend(results) + limit_remarks(results) +
                       launch_floor(results));
}

std::string format_devices(const std::vector<DeviceInfo>& devices) {
  TextRows rows = {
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
