#include "base/strings.h"
#include "options.h"
#include "probe/profiling.h"
#include "report/terminal_progress.h"
#include "report/text_report.h"

namespace sgemm {

int probe_command(const Words& words) {
  const Arguments arguments("probe [options]", {device_option()}, words);
  if (arguments.shows_help()) return kExitDone;
  require_only_options(arguments, "probe", "choose the device with --device");
  TerminalProgress progress;
  const Profile profile = probe_device(read_settings(arguments, {}), progress);
  progress.clear();
  const auto file = store_profile(profile, progress);
  if (arguments.has("json")) {
    for (const std::string& warning : profile.warnings) progress.announce("warning: " + warning);
    print(format_profile(profile));
  } else {
    print(format_probes(profile) +
          (file ? "The profile is in " + one_line(file->string()) + "\n" : ""));
  }
  return kExitDone;
}

}  // namespace sgemm
