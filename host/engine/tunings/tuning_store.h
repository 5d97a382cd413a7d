#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "engine/tunings/tuning.h"

namespace sgemm {

struct FoundTuning {
  Tuning tuning;
  bool shipped = false;
  std::filesystem::path file;  // of one that is not
};

using TuningsByClass = std::map<std::string, std::vector<FoundTuning>>;

// "tuned on 1024x1024x1024", with the device if that was another.
std::string describe(const FoundTuning& found, const DeviceInfo& device);

// The tunings that sgemm ships, and the user's own. Each of those is a file to itself, so tuners
// that run at once cannot undo each other's work.
class TuningStore {
 public:
  // The user's folder need not exist. A file that cannot be read is passed over, with a warning.
  explicit TuningStore(std::filesystem::path folder = default_folder());

  // Under XDG_DATA_HOME.
  static std::filesystem::path default_folder();
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Those of the shape's class that are not set aside: for this device, then for its architecture,
  // then for its vendor, and at each step the user's first.
  std::vector<FoundTuning> find(std::string_view kernel, const DeviceInfo& device,
                                const Shape& shape) const;
  // The same for every class at once.
  TuningsByClass find_all(std::string_view kernel, const DeviceInfo& device) const;

  // Replaces the device's tuning for that class, even one that was set aside, and returns the file.
  // Throws MachineError.
  std::filesystem::path save(const Tuning& tuning, const DeviceInfo& device) const;

  // Keeps the tuning from this device for as long as it has this driver, by a file that holds the
  // reason. Returns that file. Throws MachineError.
  std::filesystem::path set_aside(const Tuning& tuning, const DeviceInfo& device,
                                  const std::string& reason) const;

 private:
  std::filesystem::path file_for(const Tuning& tuning, const DeviceInfo& device) const;
  std::filesystem::path marker(const Tuning& tuning, const DeviceInfo& device) const;

  std::filesystem::path folder_;
  std::vector<FoundTuning> tunings_;
  std::vector<std::string> warnings_;
};

}  // namespace sgemm
