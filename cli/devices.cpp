#include "engine/device/selection.h"
#include "harness/worker/worker.h"
#include "options.h"
#include "report/json_report.h"
#include "report/text_report.h"

namespace sgemm {

int devices_command(const Words& words) {
  const Arguments arguments("devices [options]",
                            {{"", "device", "DEVICE", "List only the devices that match DEVICE"}},
                            words);
  if (arguments.shows_help()) return kExitDone;
  require_only_options(arguments, "devices", "choose the devices to list with --device");
  const std::vector<DeviceInfo> devices =
      select_devices(list_devices(kThisProgram), arguments.get("device").value_or("all"));
  print(arguments.has("json") ? devices_json(devices) : format_devices(devices));
  return kExitDone;
}

}  // namespace sgemm
