#include "engine/model/parameters.h"

#include <algorithm>
#include <mutex>

#include "base/format.h"
#include "engine/manifest/manifest.h"

namespace sgemm {
namespace {

// A manifest's constraints, and what they have said so far: each new shape asks about every
// variant.
class Constraints {
 public:
  explicit Constraints(const std::string& stem) {
    for (const std::string& text : embedded_manifest(stem + ".toml").constraints)
      parsed_.emplace_back(text, Expression(text));
  }

  // Empty if none is.
  std::string first_broken(const Variables& parameters, const DeviceInfo& device) {
    constexpr size_t kMostAnswers = 1024;
    auto& answers = answers_[{device.max_group_items, device.static_local_bytes()}];
    if (const auto known = answers.find(parameters); known != answers.end()) return known->second;
    if (answers.size() == kMostAnswers) answers.clear();
    Variables variables = device_limits(device);
    variables.insert(parameters.begin(), parameters.end());
    const auto broken = std::ranges::find_if(
        parsed_, [&](const auto& constraint) { return !constraint.second.holds(variables); });
    return answers[parameters] = broken == parsed_.end() ? "" : broken->first;
  }

 private:
  std::vector<std::pair<std::string, Expression>> parsed_;
  std::map<std::pair<int64_t, int64_t>, std::map<Variables, std::string>>
      answers_;  // by the limits
};

}  // namespace

int override_values(Variables& parameters, const Variables& overrides) {
  int changes = 0;
  for (auto& [name, value] : parameters) {
    const auto found = overrides.find(name);
    if (found == overrides.end() || found->second == value) continue;
    value = found->second;
    changes++;
  }
  return changes;
}

std::optional<std::string> parameter_fault(const std::string& stem, const Variables& parameters,
                                           const DeviceInfo& device) {
  static std::mutex mutex;
  // Never destroyed, as a program may multiply while it exits.
  static auto& manifests = *new std::map<std::string, Constraints>;
  const std::lock_guard lock(mutex);
  const std::string broken =
      manifests.try_emplace(stem, stem).first->second.first_broken(parameters, device);
  if (broken.empty()) return {};
  return formatted("the parameters break the constraint {} of {}.toml", broken, stem);
}

}  // namespace sgemm
