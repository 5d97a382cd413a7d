#include "harness/journal/outcome_json.h"

namespace sgemm {

SGEMM_JSON_FIELDS(Transfers, upload_ms, download_ms)
SGEMM_JSON_FIELDS(DeviceShare, device, rows, panels, ms)
// Its words are in the outcome's message.
inline void to_json(Json& json, const Diagnosis& diagnosis) { json = to_string(diagnosis.mistake); }
inline void from_json(const Json& json, Diagnosis& diagnosis) {
  diagnosis = {parse_mistake(json.get<std::string>())};
}

SGEMM_JSON_FIELDS(StepShare, entry, share)
SGEMM_JSON_FIELDS(Timing, median_ms, spread, uncertainty, samples, stable, by_host_clock)

namespace {

struct StoredOutcome : Outcome {};
SGEMM_JSON_FIELDS(StoredOutcome, kernel, shape, padded_to, cause, message, values_right, hazards,
                  error, samples, timing, launch, settings, tuning, notes, output, route, transfers,
                  shares, steps, diagnosis)

const Json& default_outcome() {
  static const Json defaults = StoredOutcome{};
  return defaults;
}

}  // namespace

void to_json(Json& json, const Outcome& outcome) {
  json = {{"status", to_string(outcome.status())}, {"cause", outcome.cause}};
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
}

}  // namespace sgemm
