#include "harness/launch/readings.h"

#include <algorithm>
#include <optional>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"

namespace sgemm {
namespace {

std::vector<Signature> entry_points(std::vector<Signature> signatures, const std::string& wanted) {
  if (signatures.empty()) throw KernelFault(Cause::refused, "the file holds no __kernel function");
  std::vector<std::string> names;
  for (const Signature& signature : signatures) {
    if (signature.entry == (wanted.empty() ? "sgemm" : wanted)) return {signature};
    names.push_back(signature.entry);
  }
  if (!wanted.empty()) {
    throw KernelFault(Cause::refused, formatted("the file has no kernel named {}; it has {}",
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

// By a name such as At, or by another kernel with one input and one output, which could do it.
bool means_to_transpose(const Signature& kernel, const std::vector<Signature>& all) {
  const auto says_so = [](const Parameter& parameter) {
    const std::string name = lowercase(parameter.name);
    return name == "at" || name == "bt" || name.ends_with("_t") || contains(name, "trans");
  };
  return contains(lowercase(kernel.entry), "trans") ||
         std::ranges::any_of(kernel.parameters, says_so) ||
         std::ranges::any_of(all,
                             [](const Signature& other) { return global_pointers(other) == 2; });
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
  if (readings.empty()) throw KernelFault(Cause::refused, first_refusal.value_or(""));
  return readings;
}

Launch as_declared(Launch found, const std::vector<Launch>& readings,
                   const std::vector<Signature>& signatures) {
  const auto declared = std::ranges::find_if(readings, [&](const Launch& reading) {
    return reading.signature.entry == found.signature.entry;
  });
  if (transposed_input(found.by_columns) && !means_to_transpose(found.signature, signatures)) {
    found.by_columns = declared->by_columns;
  }
  if (names_every_size(found.signature)) {
    for (size_t i = 0; i < found.arguments.size(); i++) {
      if (found.signature.parameters[i].space == AddressSpace::value)
        found.arguments[i] = declared->arguments[i];
    }
  }
  return found;
}

}  // namespace sgemm
