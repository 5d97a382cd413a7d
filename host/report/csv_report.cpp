#include "report/csv_report.h"

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

std::string csv_number(std::optional<double> value) {
  return value ? formatted("{:.6g}", *value) : "";
}

std::string csv_text(std::string_view text) {
  std::string cell = one_line(text);
  if (trim(cell).find_first_of("=+-@") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + join(split(cell, '"'), "\"\"") + '"';
}

std::string results_csv(const Results& results) {
  std::string csv =
      "format,device,caches,name,batch,m,n,k,kernel,status,median_ms,spread,samples,gflops,";
  for (const std::string& other : results.baselines()) csv += formatted("vs_{},", other);
  csv += "error,message,route,share_of_limit,end_to_end,transpose_a,transpose_b,repaired\n";
  std::vector<std::string> names = {results.settings.device.name};
  for (size_t i = 1; i < results.devices.size(); i++) names.push_back(results.devices[i].name);
  const std::optional<TransferMode> mode = results.settings.end_to_end;
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      const auto& timing = outcome.timing;
      csv += formatted("1,{},{},{},{},{},{},{},{},{},{},{},{},{},", csv_text(join(names, " + ")),
                       results.settings.flush_caches ? "flushed" : "warm", csv_text(shape.name),
                       outcome.shape.batch, outcome.shape.m, outcome.shape.n, outcome.shape.k,
                       csv_text(outcome.kernel), to_string(outcome.status()),
                       timing ? csv_number(timing->median_ms) : "",
                       timing ? csv_number(timing->spread) : "", timing ? timing->samples : 0,
                       csv_number(outcome.gflops()));
      for (const std::string& other : results.baselines())
        csv += csv_number(shape.speedup(outcome, other)) + ",";
      csv += formatted("{},{},{},{},{},{},{},{}\n", csv_number(outcome.error),
                       csv_text(outcome.message), outcome.route.name(),
                       csv_number(results.share_of_limit(outcome)), mode ? to_string(*mode) : "",
                       shape.transposed[kA] ? "yes" : "no", shape.transposed[kB] ? "yes" : "no",
                       csv_number(outcome.route.repaired));
    }
  }
  return csv;
}

}  // namespace sgemm
