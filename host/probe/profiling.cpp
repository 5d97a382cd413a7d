#include "probe/profiling.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "engine/device/nvidia.h"
#include "engine/profile/ceilings.h"
#include "harness/input/decode.h"
#include "harness/trial/device_queue.h"
#include "harness/worker/worker.h"

namespace sgemm {
namespace {

constexpr double kProbeSeconds = 120;

// A worker for probes, which is replaced after a fault.
class ProbeWorker {
 public:
  ProbeWorker(const Settings& settings, Progress& progress)
      : settings_(settings), progress_(progress) {}

  Readings read(const std::string& name, Instrument instrument, int64_t items = 0) {
    progress_.step("probing " + name);
    try {
      if (!worker_) worker_.emplace(settings_.worker_program).call(Start{}, kProbeSeconds);
      return worker_->call(TakeReadings{settings_.device.index, instrument, items}, kProbeSeconds)
          .readings;
    } catch (const KernelFault& fault) {
      worker_.reset();
      throw MachineError(formatted("the probe {} failed: {}", name, fault.what()));
    }
  }

 private:
  const Settings& settings_;
  Progress& progress_;
  std::optional<Worker> worker_;
};

// A rate is a limit, so it is the best of its runs. A time is their median.
void add_throughputs(Profile& profile, ProbeWorker& prober) {
  struct Entry {
    const char* name;
    Instrument instrument;
    std::string unit;
    double rank = 1;  // of the run that counts, as a quantile
  };
  for (const auto& [name, instrument, unit, rank] :
       {Entry{"fma", Instrument::fma, "GFLOP/s"},
        Entry{"global_bandwidth", Instrument::global_bandwidth, "GB/s"},
        Entry{"local_bandwidth", Instrument::local_bandwidth, "GB/s"},
        Entry{"launch_latency", Instrument::launch_latency, "us", 0.5},
        Entry{"launch_interval", Instrument::launch_interval, "us", 0.5}}) {
    const std::vector<double> values = prober.read(name, instrument).values;
    profile.probes.push_back({name, quantile(values, rank), unit, relative_spread(values)});
  }
}

ProbeResult issue_result(const std::string& name, const Readings& readings,
                         const DeviceInfo& device, bool on_tensor_cores) {
  const std::vector<double>& values = readings.values;
  const double rate = median(values);
  IssueRate issue{readings.flops_per_instruction / rate,
                  rate * double(device.compute_units) * readings.full_clock_mhz / 1e3,
                  {},
                  readings.checksum};
  if (const auto vendor = vendor_flops_per_cycle(device, on_tensor_cores))
    issue.vendor_ratio = rate / *vendor;
  return {name, rate, "FLOP/SM/cycle", (quantile(values, 1) - quantile(values, 0)) / rate, issue};
}

void add_issue_rates(Profile& profile, ProbeWorker& prober) {
  const DeviceInfo& device = profile.device;
  std::vector<std::pair<std::string, Instrument>> instruments = {{"fma", Instrument::fma_issue}};
  if (has_tensor_cores(device)) instruments.emplace_back("mma", Instrument::mma_issue);
  if (may_have_wgmma(device)) instruments.emplace_back("wgmma", Instrument::wgmma_issue);
  for (const auto& [instruction, instrument] : instruments) {
    for (const int64_t items : {256, 512}) {
      const std::string name = formatted("{}_issue_{}", instruction, items);
      try {
        profile.probes.push_back(issue_result(name, prober.read(name, instrument, items), device,
                                              instrument != Instrument::fma_issue));
      } catch (const MachineError& error) {
        profile.warnings.emplace_back(error.what());
      }
    }
  }
  const double fma = std::max(profile.value("fma_issue_256"), profile.value("fma_issue_512"));
  if (std::string fault = calibration_fault(device, fma); !fault.empty())
    profile.warnings.push_back(std::move(fault));
}

}  // namespace

Profile probe_device(const Settings& settings, Progress& progress) {
  Profile profile{settings.device};
  ProbeWorker prober(settings, progress);
  DeviceQueue(settings.device, progress).take_turn([&] {
    add_throughputs(profile, prober);
    if (is_nvidia(settings.device)) add_issue_rates(profile, prober);
  });
  return profile;
}

std::optional<std::filesystem::path> store_profile(const Profile& profile, Progress& progress) {
  std::filesystem::path file = profile_file(profile.device);
  try {
    create_folder(file.parent_path());
    write_file(file, {format_profile(profile)});
    return file;
  } catch (const MachineError& error) {
    progress.announce(formatted(
        "warning: the profile is not stored: {}; set XDG_DATA_HOME to a folder of your own",
        error.what()));
    return {};
  }
}

std::optional<Profile> stored_profile(const DeviceInfo& device, Progress& progress) {
  const std::filesystem::path file = profile_file(device);
  if (!path_exists(file)) return {};
  try {
    return parse_profile(read_text_file(file));
  } catch (const InputError& error) {
    progress.announce(formatted("warning: the profile {} is not used: {}", one_line(file.string()),
                                error.what()));
    return {};
  }
}

}  // namespace sgemm
