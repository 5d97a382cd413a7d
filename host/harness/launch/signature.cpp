#include "harness/launch/signature.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"

namespace sgemm {

void resolve_typedefs(Signature& signature, const std::map<std::string, std::string>& typedefs) {
  for (Parameter& parameter : signature.parameters) {
    for (size_t steps = 0; steps < typedefs.size() && typedefs.contains(parameter.type); steps++) {
      parameter.type = typedefs.at(parameter.type);
    }
  }
}

bool uses_local_memory(const Signature& signature) {
  return signature.local_bytes > kDriversOwnBytes ||
         std::ranges::count(signature.parameters, AddressSpace::local, &Parameter::space) > 0;
}

bool may_be_matrix(const Parameter& parameter) {
  return parameter.space == AddressSpace::global && integer_bytes(parameter.type) != 4;
}

int global_pointers(const Signature& signature) {
  return int(std::ranges::count_if(signature.parameters, may_be_matrix));
}

int integer_bytes(const std::string& type) {
  static const std::map<std::string, int> sizes = {
      {"char", 1},          {"uchar", 1},          {"unsigned char", 1}, {"short", 2},
      {"ushort", 2},        {"unsigned short", 2}, {"int", 4},           {"uint", 4},
      {"unsigned", 4},      {"unsigned int", 4},   {"long", 8},          {"ulong", 8},
      {"unsigned long", 8}, {"size_t", 8}};
  const auto found = sizes.find(type);
  return found == sizes.end() ? 0 : found->second;
}

int float_lanes(const std::string& type) {
  if (type == "float") return 1;
  return type.starts_with("float") ? int(parse_integer(type.substr(5)).value_or(0)) : 0;
}

std::string describe_parameter(const Signature& signature, size_t index) {
  const Parameter& parameter = signature.parameters.at(index);
  return formatted("parameter {} of {}, `{}{} {}`,", index + 1, signature.entry, parameter.type,
                   parameter.space == AddressSpace::value ? "" : "*", parameter.name);
}

}  // namespace sgemm
