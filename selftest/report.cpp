#include "selftest/report.h"

#include <sys/utsname.h>

#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/worker/linux/confine.h"
#include "report/json_report.h"
#include "report/table.h"
#include "report/text_report.h"

namespace sgemm::selftest {
namespace {

std::string word_of(Verdict verdict) {
  return verdict == Verdict::passed ? "passed" : verdict == Verdict::failed ? "failed" : "not run";
}

std::string system_name() {
  utsname names{};
  uname(&names);
  return formatted("{} {} {}, Landlock ABI {}", std::data(names.sysname), std::data(names.release),
                   std::data(names.machine), landlock_abi());
}

std::string without_home(const std::string& text) {
  const std::string home = environment_variable("HOME");
  return home.size() > 1 ? replaced(text, home, "~") : text;
}

}  // namespace

std::string report_text(const Report& report) {
  TextRows rows = {{"result", "of", "check", "seconds"}};
  std::string remarks;
  std::array<int, 3> counts{};
  for (const Result& check : report.results.checks) {
    rows.push_back(
        {word_of(check.verdict), check.group, check.name, formatted("{:.1f}", check.seconds)});
    remarks += remark(check.name, without_home(check.remark));
    counts.at(size_t(check.verdict))++;
  }
  return formatted(
      "sgemm {} on {}\n\n{}\nDevice {} was tested, with the driver {}.\n\n{}\n{}\n"
      "Of {} checks, {} passed, {} failed and {} could not be run.\n",
      report.version, system_name(), format_devices(report.devices), report.tested.index,
      one_line(driver_name(report.tested)), format_table(rows, 3), remarks, rows.size() - 1,
      counts[0], counts[1], counts[2]);
}

std::string report_json(const Report& report) {
  Json checks = Json::array();
  for (const Result& check : report.results.checks) {
    checks.push_back({{"group", check.group},
                      {"name", check.name},
                      {"result", word_of(check.verdict)},
                      {"message", without_home(check.remark)},
                      {"seconds", check.seconds}});
  }
  return json_document({{"version", report.version},
                        {"system", system_name()},
                        {"device", device_json(report.tested)},
                        {"passed", report.results.passed()},
                        {"checks", checks}});
}

}  // namespace sgemm::selftest
