#include "report/csv_report.h"

#include "base/format.h"
#include "base/strings.h"
#include "report/json_report.h"
#include "report/table.h"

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

std::string csv_line(const Json& cells) {
  const auto cell_text = [](const Json& cell) {
    if (cell.is_string()) return csv_text(cell.get<std::string>());
    return cell.is_null() || cell.is_number_float() ? csv_number(cell.get<std::optional<double>>())
                                                    : cell.dump();
  };
  return join(text_of_each(cells, cell_text), ",") + "\n";
}

std::string results_csv(const Results& results) {
  std::string header =
      "format,device,caches,name,batch,m,n,k,kernel,status,median_ms,spread,samples,gflops,";
  for (const std::string& other : results.baselines()) header += formatted("vs_{},", other);
  header += "error,message,route,share_of_limit,end_to_end,transpose_a,transpose_b,repaired";
  const std::optional<TransferMode> mode = results.settings.end_to_end;
  std::string csv = header + "\n";
  for (const ShapeResults& shape : results.shapes) {
    for (const Outcome& outcome : shape.outcomes) {
      Json entry = result_entry(results, shape, outcome);
      entry.update({{"format", 1},
                    {"device", join(text_of_each(results.all_devices(), &DeviceInfo::name), " + ")},
                    {"caches", results.caches()},
                    {"end_to_end", mode ? to_string(*mode) : ""},
                    {"transpose_a", shape.transposed[kA] ? "yes" : "no"},
                    {"transpose_b", shape.transposed[kB] ? "yes" : "no"}});
      Json cells;
      for (const std::string& column : split(header, ',')) cells.push_back(entry.at(column));
      csv += csv_line(cells);
    }
  }
  return csv;
}

}  // namespace sgemm
