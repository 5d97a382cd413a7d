#include "engine/profile/ceilings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

SpeedLimit speed_limit(const Profile& profile, const Shape& shape, bool for_split, bool flushed) {
  SpeedLimit limit{profile.value("fma"), "the FMA rate"};
  if (const auto tensor = profile.tensor_gflops(); for_split && tensor)
    limit = {*tensor / 3, "a third of the tensor cores' rate"};
  const double read = double(shape.elements(kA) + shape.elements(kB)) * kFloatBytes -
                      (flushed ? 0 : double(profile.device.cache_bytes));
  const double fed_gflops =
      read > 0 ? profile.value("global_bandwidth") * shape.flops() / read : HUGE_VAL;
  return fed_gflops < limit.gflops ? SpeedLimit{fed_gflops, "reading A and B from memory"} : limit;
}

Machine machine_of(const Profile& profile, int64_t element_bytes) {
  const DeviceInfo& device = profile.device;
  const double fma = profile.value("fma");
  Machine machine = estimate_machine(device);
  machine.core_flops = 1e9 *
                       (element_bytes < kFloatBytes ? profile.tensor_gflops().value_or(fma) : fma) /
                       double(machine.cores);
  machine.bandwidth = 1e9 * profile.value("global_bandwidth");
  machine.cache_bandwidth = std::max(machine.cache_bandwidth, machine.bandwidth);
  machine.mma_flops = 1e9 * profile.issue_gflops("mma").value_or(0) / double(machine.cores);
  machine.wgmma_flops = 1e9 * profile.issue_gflops("wgmma").value_or(0) / double(machine.cores);
  if (device.kind == DeviceKind::cpu) {
    machine.cache_bytes = double(device.cache_bytes);
    machine.launch_us = profile.value("launch_interval");
  }
  return machine;
}

std::optional<double> vendor_flops_per_cycle(const DeviceInfo& device, bool for_tensor_cores) {
  struct Rates {
    double fma;
    double tensor = 0;  // dense, with FP16 inputs and FP32 sums
  };
  static const std::map<std::string, Rates> rates = {
      {"sm_60", {128}},       {"sm_61", {256}},      {"sm_70", {128}},      {"sm_75", {128}},
      {"sm_80", {128, 2048}}, {"sm_86", {256, 512}}, {"sm_89", {256, 512}}, {"sm_90", {256, 4096}}};
  const auto known = rates.find(device.architecture);
  if (known == rates.end()) return {};
  if (!for_tensor_cores) return known->second.fma;
  // The other cards of those two architectures differ among themselves.
  const bool is_geforce_figure = known->second.tensor == 512;
  if (known->second.tensor == 0 || (is_geforce_figure && !contains(device.name, "GeForce")))
    return {};
  return known->second.tensor;
}

std::string calibration_fault(const DeviceInfo& device, double fma_flops_per_cycle) {
  constexpr double kLeastShare = 0.85;  // an RTX 3090 reaches 0.91
  const std::optional<double> peak = vendor_flops_per_cycle(device, false);
  if (!peak || (fma_flops_per_cycle >= kLeastShare * *peak && fma_flops_per_cycle <= *peak))
    return "";
  return formatted(
      "the calibration failed: FMA gives {:.1f} FLOP per SM per cycle, {} the {:.0f} of {}. {}",
      fma_flops_per_cycle, fma_flops_per_cycle > *peak ? "above" : "far below", *peak,
      device.architecture,
      fma_flops_per_cycle > *peak ? "The clock was misread, so trust none of the issue rates"
                                  : "Stop other work on the GPU, and probe again");
}

}  // namespace sgemm
