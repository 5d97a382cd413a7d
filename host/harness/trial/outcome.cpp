#include "harness/trial/outcome.h"

namespace sgemm {

Outcome failed(Outcome outcome, Cause cause, std::string message) {
  outcome.cause = cause;
  outcome.message = std::move(message);
  outcome.timing.reset();
  if (outcome.status() != Status::wrong) outcome.error.reset();
  outcome.hazards.overrun |= cause == Cause::overrun || cause == Cause::changed_input;
  return outcome;
}

Outcome after_step(Outcome outcome, const std::function<void()>& step) {
  try {
    step();
    return outcome;
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    return failed(std::move(outcome), fault.cause(), fault.what());
  }
}

Outcome combined(const Outcome& first, Outcome second) {
  second.values_right &= first.values_right;
  second.notes.insert(second.notes.begin(), first.notes.begin(), first.notes.end());
  if (second.settings.empty()) second.settings = first.settings;
  if (second.first.actual.empty()) second.first = first.first;
  if (first.ok()) return second;

  second.symptom = first.symptom;
  if (first.diagnosis.found()) second.diagnosis = first.diagnosis;
  second.map = first.map;
  if (first.status() == Status::wrong && second.misbehaved() && second.status() != Status::wrong)
    return second;
  second.hazards = first.hazards;
  return failed(std::move(second), first.cause, first.message);
}

Outcome led_by_mistake(Outcome outcome) {
  if (outcome.misbehaved() && outcome.diagnosis.found())
    outcome.message = outcome.diagnosis.text() + "\n" + outcome.message;
  return outcome;
}

Outcome timed_at(const std::vector<double>& times_ms) {
  Outcome outcome{.values_right = true};
  for (const double ms : times_ms) outcome.samples.push_back({ms, ms});
  Series series;
  series.add_turn(outcome.samples, 0);
  outcome.timing = series.timing();
  return outcome;
}

}  // namespace sgemm
