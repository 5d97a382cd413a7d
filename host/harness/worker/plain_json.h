#pragma once

#include "base/json.h"

#include "base/device_info.h"
#include "base/route.h"
#include "base/status.h"
#include "harness/launch/bound_launch.h"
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
SGEMM_JSON_FIELDS(Argument, kind, value, bytes)
SGEMM_JSON_FIELDS(BoundStep, entry, arguments, local, global)
SGEMM_JSON_FIELDS(BoundBuffer, name, floats)
SGEMM_JSON_FIELDS(BoundLaunch, entry, arguments, local, global, by_columns, buffers, before, after)

SGEMM_JSON_FIELDS(Route, bits, repaired)

// A short list, as there are many. The times of any steps follow the pair.
inline void to_json(Json& json, const Sample& sample) {
  json = {sample.device_ms, sample.host_ms};
  for (const double ms : sample.step_ms) json.push_back(ms);
}
inline void from_json(const Json& json, Sample& sample) {
  sample = {json.at(0), json.at(1)};
  for (size_t i = 2; i < json.size(); i++) sample.step_ms.push_back(json[i]);
}

}  // namespace sgemm
