#pragma once

#include "harness/compare/comparison.h"
#include "harness/trial/candidates.h"
#include "harness/worker/worker.h"
#include "support/scratch.h"
#include "support/testing.h"

// On the default device, with one turn of timing.
inline sgemm::Settings quick_settings() {
  static const sgemm::DeviceInfo device = sgemm::list_devices(sgemm_program()).at(0);
  return {.worker_program = sgemm_program(), .device = device, .budget_seconds = 1e-6};
}

inline sgemm::Comparison compare(const sgemm::KernelChoice& choice,
                                 const sgemm::Settings& settings = quick_settings()) {
  static sgemm::Progress silent;
  return {sgemm::choose_candidates(choice, silent), settings, silent};
}

// The first row's outcome. Whatever became of it, the baseline must still have been timed.
inline sgemm::Outcome try_kernel(const sgemm::KernelChoice& choice, const sgemm::Shape& shape,
                                 const sgemm::Settings& settings = quick_settings()) {
  const std::vector<sgemm::Outcome> outcomes = compare(choice, settings).run({shape});
  CHECK(outcomes.back().timing);
  CHECK(outcomes[0].timing.has_value() == (outcomes[0].status() == sgemm::Status::ok));
  return outcomes[0];
}

// "wrong: C[0][0] is ...", with any notes.
inline std::string verdict_of(const sgemm::Outcome& outcome) {
  std::string text = std::string(to_string(outcome.status())) + ": " + outcome.message;
  for (const std::string& note : outcome.notes) text.append("\n").append(note);
  return text;
}

inline bool on_cpu_or_say(const char* what) {
  const bool on_cpu = quick_settings().device.kind == sgemm::DeviceKind::cpu;
  if (!on_cpu) say_skipped(std::string(what) + ", as the default device is not a CPU");
  return on_cpu;
}
