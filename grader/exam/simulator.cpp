#include "exam/simulator.h"

#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "device/oclgrind.h"
#include "worker/linux/spawn.h"

namespace sgemm::grader {
namespace {

constexpr std::string_view kAllFlaws = "Races, divergence and overruns";

bool only_uninitialised(const OclgrindLog& log) {
  return log.findings.size() == 1 && log.findings[0].flaw == Flaw::uninitialised;
}

}  // namespace

std::filesystem::path find_oclgrind() {
  std::error_code ignored;
  return std::filesystem::canonical(find_program("oclgrind"), ignored);
}

Simulator::Simulator(const Contender& kernel, Settings settings, std::filesystem::path oclgrind,
                     double seconds)
    : kernel_(kernel),
      settings_(std::move(settings)),
      oclgrind_(std::move(oclgrind)),
      budget_seconds_(seconds),
      seconds_left_(seconds) {
  // As on a CPU, the kernel then gets buffers of the exact size, with no red zones to hide in.
  settings_.device.name = kOclgrindDevice;
  settings_.device.kind = DeviceKind::cpu;
  settings_.guard_pages = true;
  settings_.cell->confinement.uses_gpu = false;
}

Simulator::Run Simulator::run_once(const Subject& subject, bool optimised, bool tracks_values) {
  Settings settings = settings_;
  settings.timeout_seconds = seconds_left_;
  const auto log = std::filesystem::path(settings.cell->confinement.scratch) / "oclgrind.log";
  std::vector<std::string>& words = settings.cell->wrapper;
  words = {oclgrind_,
           "--quick",
           "--data-races",
           "--num-threads",
           "1",
           "--max-errors",
           "20000",
           "--log",
           log,
           "--max-wgsize",
           std::to_string(settings.device.max_group_items),
           "--local-mem-size",
           std::to_string(settings.device.static_local_bytes()),
           "--constant-mem-size",
           std::to_string(64 * kMebibyte),
           "--build-options",
           formatted("-Dwork_group_barrier(flags,...)=barrier(flags){}",
                     optimised ? "" : " -cl-opt-disable")};
  if (tracks_values) words.emplace_back("--uninitialized");

  const HostClock clock;
  Run run;
  std::error_code ignored;
  std::filesystem::remove(log, ignored);
  // None of its own failures is the student's fault.
  try {
    run.finished = subject(settings);
  } catch (const KernelFault&) {
    run.finished = false;
  } catch (const MachineError&) {
    run.finished = false;
  }
  seconds_left_ -= clock.seconds();
  if (std::filesystem::is_regular_file(log, ignored))
    run.log = parse_oclgrind_log(read_file(log, INT64_MAX), kernel_.source);
  std::filesystem::remove(log, ignored);
  run.finished = run.finished && !run.log.gave_up;
  return run;
}

std::string Simulator::gap(std::string_view what, const Shape& shape) const {
  return formatted("{} on {}: Oclgrind {}", what, to_string(shape),
                   seconds_left_ > 0 ? "cannot run this kernel"
                                     : "ran out of its " + format_seconds(budget_seconds_));
}

Simulation Simulator::run(const Launch& launch, const Shape& shape) {
  constexpr std::string_view kValues = "Uninitialised reads";
  const Subject subject = [&](const Settings& cell) {
    return !Performer(kernel_, cell)
                .call(launch, {shape, DataKind::integers, GuardedEnd::start}, true, seconds_left_)
                .fault;
  };
  if (seconds_left_ <= 0) return {{}, gap(kAllFlaws, shape)};
  // Unoptimised, its accesses are those of the source.
  const Run plain = run_once(subject, false, true);
  if (!plain.log.findings.empty() && !only_uninitialised(plain.log)) return {plain.log.findings};
  if (plain.finished && plain.log.findings.empty()) return {};
  if (seconds_left_ <= 0) return {{}, gap(plain.finished ? kValues : kAllFlaws, shape)};
  // Its tracking of values gives false alarms, and fails on some code, so it must say so twice.
  if (plain.finished) {
    const Run optimised = run_once(subject, true, true);
    if (only_uninitialised(optimised.log)) return {plain.log.findings};
    return {{}, optimised.finished ? "" : gap(kValues, shape)};
  }
  Simulation untracked = run_untracked(shape, subject);
  if (untracked.gap.empty()) untracked.gap = gap(kValues, shape);
  return untracked;
}

Simulation Simulator::run_untracked(const Shape& shape, const Subject& subject) {
  for (const bool optimised : {false, true}) {
    if (seconds_left_ <= 0) break;
    const Run run = run_once(subject, optimised, false);
    if (run.finished || !run.log.findings.empty()) return {run.log.findings};
  }
  return {{}, gap(kAllFlaws, shape)};
}

}  // namespace sgemm::grader
