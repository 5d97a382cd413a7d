#include "engine/profile/rates.h"

#include "base/arithmetic.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "engine/profile/ceilings.h"

namespace sgemm {

std::optional<Machine> known_rates(const DeviceInfo& device) {
  if (device.kind == DeviceKind::cpu) return {};
  // A profile that was edited or copied may be of another device.
  const auto is_of_device = [&](const Profile& profile) {
    return profile.device.name == device.name &&
           profile.device.compute_units == device.compute_units;
  };
  const auto stored =
      result_of([&] { return parse_profile(read_file(profile_file(device), 4 * kMebibyte)); });
  if (stored && is_of_device(*stored)) return machine_of(*stored, kFloatBytes);
  for (const char* file : {"data/profiles/h100.json", "data/profiles/h200.json"}) {
    if (const Profile shipped = parse_profile(embedded_file(file)); is_of_device(shipped))
      return machine_of(shipped, kFloatBytes);
  }
  return {};
}

}  // namespace sgemm
