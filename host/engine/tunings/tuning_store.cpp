#include "engine/tunings/tuning_store.h"

#include <algorithm>
#include <set>

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

namespace fs = std::filesystem;

enum class Kinship { device, architecture, vendor, none };

Kinship kinship(const Tuning& tuning, const DeviceInfo& device) {
  if (tuning.kind != to_string(device.kind)) return Kinship::none;
  // Virtual machines give one name to processors with different vector units.
  const bool same_architecture = tuning.architecture == device.architecture;
  if (same_architecture && tuning.device == device.name) return Kinship::device;
  if (same_architecture && !device.architecture.empty()) return Kinship::architecture;
  // A tile for one vector unit spills from the registers of another, whoever made it.
  return tuning.vendor == device.vendor && device.kind != DeviceKind::cpu ? Kinship::vendor
                                                                          : Kinship::none;
}

}  // namespace

std::string describe(const FoundTuning& found, const DeviceInfo& device) {
  const Tuning& tuning = found.tuning;
  return formatted("{} on {}{}", found.shipped ? "shipped, tuned" : "tuned",
                   to_string(tuning.shape),
                   tuning.device == device.name ? "" : " for " + one_line(tuning.device));
}

TuningStore::TuningStore(fs::path folder) : folder_(std::move(folder)) {
  std::set<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
    if (lowercase(entry.path().extension().string()) == ".json") files.insert(entry.path());
  }
  for (const fs::path& file : files) {
    try {
      for (Tuning& tuning : parse_tunings(read_file(file, 4 * kMebibyte)))
        tunings_.push_back({std::move(tuning), false, file});
    } catch (const InputError& error) {
      warnings_.push_back(formatted("warning: the tuning {} is not used: {}",
                                    one_line(file.string()), error.what()));
    }
  }
  for (Tuning& tuning : parse_tunings(embedded_file("data/tunings.json")))
    tunings_.push_back({std::move(tuning), true});
}

fs::path TuningStore::default_folder() { return data_directory() / "tunings"; }

TuningsByClass TuningStore::find_all(std::string_view kernel, const DeviceInfo& device) const {
  TuningsByClass found;
  for (const Kinship wanted : {Kinship::device, Kinship::architecture, Kinship::vendor}) {
    for (const FoundTuning& entry : tunings_) {
      const Tuning& tuning = entry.tuning;
      if (tuning.kernel == kernel && kinship(tuning, device) == wanted &&
          !path_exists(marker(tuning, device)))
        found[shape_class(tuning.shape, device)].push_back(entry);
    }
  }
  return found;
}

std::vector<FoundTuning> TuningStore::find(std::string_view kernel, const DeviceInfo& device,
                                           const Shape& shape) const {
  return find_all(kernel, device)[shape_class(shape, device)];
}

// Classes follow the model's choices, so a file that an earlier version named after one class may
// now hold a tuning of another. It is found by what it holds, and no other class's is overwritten.
fs::path TuningStore::file_for(const Tuning& tuning, const DeviceInfo& device) const {
  const std::string wanted = shape_class(tuning.shape, device);
  const auto tunings_in = [&](const fs::path& file) {
    return std::ranges::count(tunings_, file, &FoundTuning::file);
  };
  for (const auto& [stored, shipped, file] : tunings_) {
    if (!shipped && stored.kernel == tuning.kernel && kinship(stored, device) == Kinship::device &&
        shape_class(stored.shape, device) == wanted && tunings_in(file) == 1)
      return file;
  }
  const std::string stem = formatted("{}-{}-{}", tuning.kernel, wanted,
                                     digest({device.name, device.architecture}).substr(0, 8));
  fs::path file = folder_ / (stem + ".json");
  for (int copy = 2; tunings_in(file) > 0; copy++)
    file = folder_ / formatted("{}-{}.json", stem, copy);
  return file;
}

fs::path TuningStore::save(const Tuning& tuning, const DeviceInfo& device) const {
  fs::path file = file_for(tuning, device);
  create_folder(folder_);
  write_file(file, {format_tunings({tuning})});
  std::error_code ignored;
  fs::remove(marker(tuning, device), ignored);
  return file;
}

fs::path TuningStore::set_aside(const Tuning& tuning, const DeviceInfo& device,
                                const std::string& reason) const {
  fs::path file = marker(tuning, device);
  create_folder(file.parent_path());
  write_file(file, {reason, "\n"});
  return file;
}

fs::path TuningStore::marker(const Tuning& tuning, const DeviceInfo& device) const {
  return folder_ / "set-aside" /
         (digest({device.name, device.driver, tuning.kernel, tuning.device, tuning.driver,
                  to_string(tuning.shape), format_variables(tuning.parameters)}) +
          ".txt");
}

}  // namespace sgemm
