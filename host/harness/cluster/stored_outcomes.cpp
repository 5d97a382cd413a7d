#include "harness/cluster/stored_outcomes.h"

#include "base/error.h"
#include "base/files.h"
#include "base/json.h"
#include "base/strings.h"
#include "harness/worker/plain_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Transfers, upload_ms, download_ms)
SGEMM_JSON_FIELDS(DeviceShare, device, rows, panels, ms)

namespace {

constexpr int kOutcomesFormat = 1;

template <class Value>
Json stored_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

template <class Value>
std::optional<Value> unless_null(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<Value>());
}

Json stored_timing(const std::optional<Timing>& timing) {
  if (!timing) return {};
  return {{"median_ms", timing->median_ms},
          {"spread", stored_or_null(timing->spread)},
          {"uncertainty", stored_or_null(timing->uncertainty)},
          {"samples", timing->samples},
          {"stable", timing->stable},
          {"by_host_clock", timing->by_host_clock}};
}

std::optional<Timing> restored_timing(const Json& json) {
  if (json.is_null()) return std::nullopt;
  return Timing{json.at("median_ms"),
                unless_null<double>(json.at("spread")),
                unless_null<double>(json.at("uncertainty")),
                json.at("samples"),
                json.at("stable"),
                json.at("by_host_clock")};
}

}  // namespace

void save_outcomes(const std::filesystem::path& path, const std::vector<Outcome>& outcomes) {
  Json rows = Json::array();
  for (const Outcome& outcome : outcomes) {
    rows.push_back({{"kernel", outcome.kernel},
                    {"shape", outcome.shape},
                    {"status", to_string(outcome.status)},
                    {"message", outcome.message},
                    {"launch", outcome.launch},
                    {"tuning", outcome.tuning},
                    {"geometry", stored_or_null(outcome.geometry)},
                    {"notes", outcome.notes},
                    {"output", outcome.output},
                    {"timing", stored_timing(outcome.timing)},
                    {"error", stored_or_null(outcome.error)},
                    {"route", outcome.route},
                    {"transfers", stored_or_null(outcome.transfers)},
                    {"shares", outcome.shares}});
  }
  write_file(path, {json_document({{"outcomes", rows}})});
}

std::optional<std::vector<Outcome>> load_outcomes(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  try {
    const Json json = Json::parse(read_file(path, INT64_MAX));
    if (json.at("format") > kOutcomesFormat)
      throw InputError(quote(path.string()) +
                       " is of a later format; use a newer sgemm, or another --out");
    std::vector<Outcome> outcomes;
    for (const Json& row : json.at("outcomes")) {
      outcomes.push_back({row.at("kernel"), row.at("shape"),
                          parse_status(row.at("status").get<std::string>()), row.at("message"),
                          row.at("launch"), row.at("tuning"),
                          unless_null<BoundLaunch>(row.at("geometry")),
                          row.at("notes").get<std::vector<std::string>>(), row.at("output"),
                          restored_timing(row.at("timing")), unless_null<double>(row.at("error")),
                          row.at("route"), unless_null<Transfers>(row.at("transfers"))});
      row.at("shares").get_to(outcomes.back().shares);
    }
    return outcomes;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace sgemm
