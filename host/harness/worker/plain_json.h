#pragma once

#include "base/json.h"

#include "base/device_info.h"
#include "base/route.h"
#include "base/status.h"
#include "harness/launch/launch.h"
#include "harness/timing/series.h"

// For the values that both the protocol and stored files hold. A field that is renamed here is lost
// from those files.
namespace sgemm {

inline void to_json(Json& json, Cause cause) { json = to_string(cause); }
inline void from_json(const Json& json, Cause& cause) {
  cause = parse_cause(json.get<std::string>());
}

SGEMM_JSON_FIELDS(Shape, m, n, k, batch)
SGEMM_JSON_FIELDS(DeviceInfo, index, name, vendor, platform, driver, architecture, kind,
                  compute_units, vector_width, max_group_items, local_bytes,
                  extra_static_local_bytes, cache_bytes, memory_bytes, max_buffer_bytes,
                  shares_host_memory)
SGEMM_JSON_FIELDS(Argument, kind, value)
SGEMM_JSON_FIELDS(BoundLaunch, entry, arguments, by_columns, local, global)

SGEMM_JSON_FIELDS(Route, bits, repaired)

// A pair, as there are many.
inline void to_json(Json& json, const Sample& sample) { json = {sample.device_ms, sample.host_ms}; }
inline void from_json(const Json& json, Sample& sample) { sample = {json.at(0), json.at(1)}; }

}  // namespace sgemm
