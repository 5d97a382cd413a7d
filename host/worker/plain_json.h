#pragma once

#include <nlohmann/json.hpp>

#include "core/device_info.h"
#include "core/route.h"
#include "kernel/launch.h"

// For the values that both the protocol and stored files hold. A field that is renamed here is lost
// from those files.
namespace sgemm {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, m, n, k, batch)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceInfo, index, name, vendor, platform, driver, architecture,
                                   kind, compute_units, vector_width, max_group_items, local_bytes,
                                   extra_static_local_bytes, cache_bytes, memory_bytes,
                                   max_buffer_bytes, shares_host_memory)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Argument, kind, value)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BoundLaunch, entry, arguments, by_columns, local, global)

inline void to_json(nlohmann::json& json, const Route& route) {
  json = {{"bits", route.bits}};
  if (route.repaired) json["repaired"] = *route.repaired;
}

inline void from_json(const nlohmann::json& json, Route& route) {
  route = {json.at("bits")};
  if (json.contains("repaired")) route.repaired = json.at("repaired").get<double>();
}

}  // namespace sgemm
