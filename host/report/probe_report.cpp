
#include "base/format.h"
#include "report/table.h"
#include "report/text_report.h"

namespace sgemm {

std::string format_probes(const Profile& profile) {
  TextRows rates = {{"probe", "unit", "value", "spread"}};
  TextRows issues = {{"issue rate", "cycles each", "FLOP/SM/cycle", "GFLOP/s at full clock",
                      "of vendor's peak", "spread", "checksum"}};
  for (const auto& [name, value, unit, spread, issue] : profile.probes) {
    if (!issue) {
      rates.push_back({name, unit, figure(value, 4), percentage(spread)});
      continue;
    }
    issues.push_back({name, figure(issue->cycles_per_instruction, 4), figure(value, 4),
                      figure(issue->gflops_at_full_clock, 4), percentage(issue->vendor_ratio),
                      percentage(spread, 2), formatted("{:.0f}", issue->checksum)});
  }
  std::string text = formatted("{}\n\n{}", device_title(profile.device), format_table(rates, 2));
  if (issues.size() > 1) text += "\n" + format_table(issues, 1);
  text += formatted(
      "\nA kernel is memory-bound if it does fewer than {} FLOP for each byte that it reads.\n",
      figure(profile.value("fma") / profile.value("global_bandwidth"), 3));
  for (const std::string& warning : profile.warnings) text += remark("warning", warning);
  return text;
}

}  // namespace sgemm
