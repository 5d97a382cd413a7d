#include "harness/journal/outcome_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Transfers, upload_ms, download_ms)
SGEMM_JSON_FIELDS(DeviceShare, device, rows, panels, ms)
SGEMM_JSON_FIELDS(StepShare, entry, share)
SGEMM_JSON_FIELDS(Timing, median_ms, spread, uncertainty, samples, stable, by_host_clock)

namespace {

struct StoredOutcome : Outcome {};
SGEMM_JSON_FIELDS(StoredOutcome, kernel, shape, padded_to, cause, message, values_right, hazards,
                  error, samples, timing, launch, settings, tuning, notes, output, route, transfers,
                  shares, steps, empty_launch_ms)

const Json& default_outcome() {
  static const Json defaults = StoredOutcome{};
  return defaults;
}

}  // namespace

void to_json(Json& json, const Outcome& outcome) {
  json = {{"status", to_string(outcome.status())}, {"cause", outcome.cause}};
  // Its words and its line are in the message.
  if (outcome.diagnosis.found()) json["mistake"] = to_string(outcome.diagnosis.mistake);
  const Json all = StoredOutcome{outcome};
  for (const auto& field : all.items()) {
    if (field.value() != default_outcome().at(field.key())) json[field.key()] = field.value();
  }
}

void from_json(const Json& json, Outcome& outcome) {
  Json all = default_outcome();
  all.erase("cause");
  all.update(json);
  outcome = all.get<StoredOutcome>();
  outcome.diagnosis.mistake = parse_mistake(json.value("mistake", ""));
}

}  // namespace sgemm
