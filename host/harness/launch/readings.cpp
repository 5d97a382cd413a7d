#include "harness/launch/readings.h"

#include <algorithm>
#include <optional>

#include "base/format.h"
#include "base/status.h"
#include "base/strings.h"
#include "harness/launch/bound_launch.h"
#include "harness/launch/own_steps.h"

namespace sgemm {
namespace {

const Signature& kernel_called(const std::string& entry, const std::vector<Signature>& signatures) {
  if (entry == own_transpose_signature().entry) return own_transpose_signature();
  const auto found = std::ranges::find(signatures, entry, &Signature::entry);
  if (found != signatures.end()) return *found;
  std::vector<std::string> names;
  std::ranges::transform(signatures, std::back_inserter(names), &Signature::entry);
  throw KernelFault(Cause::refused, formatted("the file has no kernel named {}; it has {}",
                                              quote(entry), join(names, ", ")));
}

std::vector<Signature> entry_points(std::vector<Signature> signatures, const std::string& wanted) {
  if (signatures.empty()) throw KernelFault(Cause::refused, "the file holds no __kernel function");
  if (!wanted.empty()) return {kernel_called(wanted, signatures)};
  if (std::ranges::count(signatures, "sgemm", &Signature::entry) > 0)
    return {kernel_called("sgemm", signatures)};
  std::stable_partition(signatures.begin(), signatures.end(), [](const Signature& signature) {
    const std::string name = lowercase(signature.entry);
    return contains(name, "mm") || contains(name, "mul");
  });
  return signatures;
}

std::vector<Step> steps_of(const std::vector<ManifestStep>& listed,
                           const std::vector<Signature>& signatures) {
  std::vector<Step> steps;
  steps.reserve(listed.size());
  for (const ManifestStep& step : listed)
    steps.push_back(
        {kernel_called(step.entry, signatures), step.arguments, step.local, step.global});
  return steps;
}

// What a host might pass as the side of a tile: that of the work-group as a rule.
Roles likely_tiles(const Signature& signature, const Manifest& manifest,
                   const Variables& constants) {
  Roles tiles;
  if (!manifest.local.empty()) tiles.push_back(manifest.local.front());
  if (!signature.required_local.empty())
    tiles.push_back(std::to_string(signature.required_local[0]));
  tiles.emplace_back("16");
  for (const auto& [name, value] : constants) {
    if (value >= 2 && value <= 64) tiles.push_back(std::to_string(value));
  }
  tiles.insert(tiles.end(), {"8", "4"});
  return tiles;
}

bool is_named_nt(const std::string& entry) {
  return entry.ends_with("_nt") || entry.ends_with("NT");
}

// In rounds, as any order of the arguments is likelier than a storage of the next round.
std::vector<std::vector<Storage>> storages(const Manifest& manifest, const std::string& entry) {
  if (manifest.layout || !manifest.transposed.empty() || !manifest.global.empty())
    return {{storage_of(manifest)}};
  const std::vector<Storage> plain = {{false, false, false}, {true, true, true}};
  if (is_named_nt(entry))
    return {{{false, true, false}, {true, false, true}},
            plain,
            {{true, false, false}, {false, true, true}}};
  return {plain,
          {{true, false, false}, {false, true, false}, {false, true, true}, {true, false, true}}};
}

// By a name such as At or gemm_nt, or by another kernel with one input and one output, which could
// do it. An offset marks a library's kernel, whose host lays the inputs out for it.
bool means_to_transpose(const Signature& kernel, const std::vector<Signature>& all) {
  const auto says_so = [](const Parameter& parameter) {
    const std::string name = lowercase(parameter.name);
    return name == "at" || name == "bt" || name.ends_with("_t") || contains(name, "trans") ||
           contains(name, "offset");
  };
  return contains(lowercase(kernel.entry), "trans") || is_named_nt(kernel.entry) ||
         kernel.entry.ends_with("_tn") || kernel.entry.ends_with("TN") ||
         std::ranges::any_of(kernel.parameters, says_so) ||
         std::ranges::any_of(all, [](const Signature& other) {
           return global_pointers(other) == 2 || contains(lowercase(other.entry), "transp");
         });
}

}  // namespace

std::vector<Launch> possible_readings(const std::vector<Signature>& signatures,
                                      const Manifest& manifest, const DeviceInfo& device,
                                      const Variables& constants) {
  std::vector<Launch> readings;
  std::optional<KernelFault> first_refusal;
  for (const Signature& signature : entry_points(signatures, manifest.entry)) {
    try {
      require_within_limits(signature, {}, device);
      const std::vector<Roles> all_roles =
          manifest.arguments.empty()
              ? possible_roles(signature, device.local_bytes - signature.local_bytes,
                               likely_tiles(signature, manifest, constants))
              : std::vector<Roles>{manifest.arguments};
      Launch reading{signature,
                     {},
                     {},
                     manifest.local,
                     manifest.global,
                     manifest.pad,
                     manifest.buffers,
                     steps_of(manifest.before, signatures),
                     steps_of(manifest.after, signatures)};
      for (const std::vector<Storage>& round : storages(manifest, signature.entry)) {
        for (const Roles& roles : all_roles) {
          reading.arguments = roles;
          for (const Storage& storage : round) readings.emplace_back(reading).by_columns = storage;
        }
      }
    } catch (const KernelFault& fault) {
      if (!first_refusal) first_refusal = fault;
    }
  }
  if (readings.empty()) throw KernelFault(first_refusal.value());
  return readings;
}

Launch as_declared(Launch found, const std::vector<Launch>& readings,
                   const std::vector<Signature>& signatures) {
  const auto declared = std::ranges::find_if(readings, [&](const Launch& reading) {
    return reading.signature.entry == found.signature.entry;
  });
  // Its host prepares other arguments, and so may well prepare an input.
  const bool is_unusual = found.signature.entry != "sgemm" && guessed_parameter(found.signature);
  if (transposed_input(found.by_columns) && !is_unusual &&
      !means_to_transpose(found.signature, signatures)) {
    found.by_columns = declared->by_columns;
  }
  if (has_course_signature(found.signature)) {
    for (size_t i = 0; i < found.arguments.size(); i++) {
      if (found.signature.parameters[i].space == AddressSpace::value)
        found.arguments[i] = declared->arguments[i];
    }
  }
  return found;
}

}  // namespace sgemm
