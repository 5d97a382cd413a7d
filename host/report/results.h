#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/profile/ceilings.h"
#include "harness/trial/outcome.h"
#include "harness/trial/trial.h"

namespace sgemm {

// The outcomes of every kernel on one workload.
struct ShapeResults {
  std::string name;
  std::vector<Outcome> outcomes;
  Storage transposed{};

  // How many times faster `outcome` is than the kernel named `other`.
  std::optional<double> speedup(const Outcome& outcome, std::string_view other) const;
  // Null if the shape has no such row.
  const Outcome* row(std::string_view kernel) const;
  // The other rows whose time is within the noise of this one's.
  std::vector<std::string> tied_with(const Outcome& outcome) const;
};

struct Results {
  Settings settings;
  DataKind data = DataKind::uniform;
  uint64_t seed = 0;
  std::vector<std::string> peers;
  std::vector<ShapeResults> shapes;
  std::optional<Profile> profile;
  std::vector<DeviceInfo> devices;      // if the products went through them in panels
  std::set<std::string> only_reported;  // rows of a file's other kernels, which cannot fail the run

  std::vector<DeviceInfo> all_devices() const {
    return devices.empty() ? std::vector{settings.device} : devices;
  }
  const char* caches() const { return settings.flush_caches ? "flushed" : "warm"; }
  // Nothing without a profile, or for a kernel that has no time on that device.
  std::optional<SpeedLimit> limit(const Outcome& outcome) const;
  std::optional<double> share_of_limit(const Outcome& outcome) const;
  // The baseline, then the peers.
  std::vector<std::string> baselines() const;
  // Of all the shapes, in their order.
  std::vector<std::string> row_names() const;
  // Whether every kernel that counts is ok, or cannot run on this device.
  bool passed() const;
};

// A kernel's geometric means over the shapes on which it was ok.
struct Summary {
  std::string kernel;
  int64_t shapes = 0;
  std::optional<double> gflops;
  std::vector<std::optional<double>> speedups;  // over each baseline, where that was ok too
};

std::vector<Summary> summarise(const Results& results);

}  // namespace sgemm
