#include "kernel/readings.h"

#include <algorithm>
#include <optional>

#include "core/format.h"
#include "core/status.h"
#include "core/strings.h"

namespace sgemm {
namespace {

std::vector<Signature> entry_points(std::vector<Signature> signatures, const std::string& wanted) {
  if (signatures.empty()) throw KernelFault(Status::refused, "the file holds no __kernel function");
  std::vector<std::string> names;
  for (const Signature& signature : signatures) {
    if (signature.entry == (wanted.empty() ? "sgemm" : wanted)) return {signature};
    names.push_back(signature.entry);
  }
  if (!wanted.empty()) {
    throw KernelFault(Status::refused, formatted("the file has no kernel named {}; it has {}",
                                                 quote(wanted), join(names, ", ")));
  }
  std::stable_partition(signatures.begin(), signatures.end(), [](const Signature& signature) {
    const std::string name = lowercase(signature.entry);
    return contains(name, "mm") || contains(name, "mul");
  });
  return signatures;
}

std::vector<Storage> storages(const Manifest& manifest) {
  if (manifest.layout || !manifest.transposed.empty() || !manifest.global.empty()) {
    return {storage_of(manifest)};
  }
  return {{false, false, false}, {true, true, true},  {true, false, false},
          {false, true, false},  {false, true, true}, {true, false, true}};
}

}  // namespace

std::vector<Launch> possible_readings(const std::vector<Signature>& signatures,
                                      const Manifest& manifest, const DeviceInfo& device) {
  std::vector<Launch> readings;
  std::optional<std::string> first_refusal;
  for (const Signature& signature : entry_points(signatures, manifest.entry)) {
    try {
      require_within_limits(signature, {}, device);
      const std::vector<Roles> all_roles =
          manifest.arguments.empty()
              ? possible_roles(signature, device.local_bytes - signature.local_bytes)
              : std::vector<Roles>{manifest.arguments};
      for (const Roles& roles : all_roles) {
        for (const Storage& storage : storages(manifest)) {
          readings.push_back({signature, roles, storage, manifest.local, manifest.global});
        }
      }
    } catch (const KernelFault& fault) {
      if (!first_refusal) first_refusal = fault.what();
    }
  }
  if (readings.empty()) throw KernelFault(Status::refused, first_refusal.value_or(""));
  return readings;
}

bool means_to_transpose(const std::vector<Signature>& signatures) {
  const auto says_so = [](const Parameter& parameter) {
    const std::string name = lowercase(parameter.name);
    return name == "at" || name == "bt" || name.ends_with("_t") || contains(name, "trans");
  };
  const auto& parameters = signatures.at(0).parameters;
  return signatures.size() > 1 || contains(lowercase(signatures[0].entry), "trans") ||
         std::any_of(parameters.begin(), parameters.end(), says_so);
}

}  // namespace sgemm
