#include "base/clock.h"
#include "base/files.h"
#include "harness/worker/worker.h"
#include "options.h"
#include "report/terminal_progress.h"
#include "selftest/report.h"

namespace sgemm {

int selftest_command(const Words& words) {
  constexpr double kMostSeconds = 118;
  const HostClock clock;
  const Arguments arguments(
      "selftest [options]",
      {device_option(),
       {"", "out", "FILE", "Write the report here (default: sgemm-selftest.txt)"},
       allow_read_option("")},
      words);
  if (arguments.shows_help()) return kExitDone;
  require_only_options(arguments, "selftest", "choose the device with --device");
  const std::filesystem::path file = arguments.get("out").value_or("sgemm-selftest.txt");
  require_writable(file);
  const std::vector<std::string> readable = read_readable_folders(arguments);
  const Settings settings = read_settings(arguments, {});

  TerminalProgress progress;
  selftest::Report report{SGEMM_VERSION, list_devices(kThisProgram), settings.device};
  report.results = selftest::run_checks(selftest::all_checks(settings, readable),
                                        kMostSeconds - clock.seconds(), progress);
  progress.clear();
  const std::string text = report_text(report);
  write_file(file, {text});
  print(arguments.has("json")
            ? report_json(report)
            : formatted("{}To report a fault, attach {}.\n", text, one_line(file.string())));
  const int code = report.results.passed() ? kExitDone : kExitKernelFailed;
  if (report.results.ran_out_of_time) std::_Exit(code);
  return code;
}

}  // namespace sgemm
