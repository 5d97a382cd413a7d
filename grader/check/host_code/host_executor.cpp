#include "check/host_code/host_executor.h"

#include <algorithm>

#include "base/format.h"
#include "harness/verify/poison.h"

namespace sgemm::grader {

HostExecutor::HostExecutor(const HostCode& code, const Rubric& rubric, Settings sandbox, Mode mode,
                           Guarding guarding, bool is_timed)
    : Executor({.name = "host code", .built_in = false}),
      code_(code),
      rubric_(rubric),
      sandbox_(std::move(sandbox)),
      mode_(mode),
      guarding_(guarding),
      is_timed_(is_timed) {}

void HostExecutor::note_launches(HostStep step) {
  const LaunchLog log = session_->launches();
  const bool has_launches = latest_.log && !latest_.log->empty();
  if (step == HostStep::multiply || (!has_launches && !log.empty())) latest_.log = log;
}

void HostExecutor::take(HostStep step) {
  // The work may be in any step, and the first also builds the kernel.
  double seconds = pace_.limit_seconds(candidate(), sandbox_, session_->shape());
  if (step == HostStep::initialize) {
    seconds = std::max(seconds, build_limit_seconds(candidate(), sandbox_));
    has_launched_ = false;
  }
  HostReport report;
  try {
    report = session_->step(step, seconds);
  } catch (const KernelFault&) {
    note_launches(step);
    throw;
  }
  note_launches(step);
  latest_.ms += session_->step_ms();
  if (latest_.output.empty()) latest_.output = session_->output();
  if (!report.refusal.empty()) latest_.refused = report;
  latest_.launches |= step != HostStep::initialize && report.launches > 0;
  if (step != HostStep::multiply) return;
  if (report.local.size() <= 3) latest_.local = report.local;
  latest_.repeats |= has_launched_ && report.launches == 0;
  has_launched_ |= report.launches > 0;
}

Computed HostExecutor::execute(const Trial& /*trial*/, const Operands& operands,
                               const Calls& calls) {
  const float poison = rubric_.zeroed_c ? 0 : poison_value(calls.finite_poison);
  const bool is_whole = mode_ != Mode::calls;
  latest_ = {};
  if (is_whole || !session_ || session_->shape() != operands.shape()) {
    session_.emplace(code_, sandbox_, operands.shape(), guarding_);
    if (is_whole) {
      session_->hand(operands.inputs());
      session_->fill_c(poison);
    }
    take(HostStep::initialize);
  }
  if (!is_whole) {
    latest_.ms = 0;
    session_->fill_c(poison);
    session_->hand(operands.inputs());
  }
  take(HostStep::multiply);
  if (mode_ == Mode::second_of_whole_runs) {
    session_->fill_c(poison);
    take(HostStep::multiply);
  }
  if (is_whole) take(HostStep::finalize);

  latest_.c = session_->result();
  latest_.inputs = operands.inputs();
  return {latest_.c, poison, {{latest_.ms, latest_.ms, latest_.ms}}};
}

void HostExecutor::release(bool /*more_follow*/) {
  if (const auto inputs = std::exchange(latest_.inputs, {})) session_->audit(*inputs);
}

void HostExecutor::finish() {
  const Outcome ended = after_step({}, [&] {
    if (session_) take(HostStep::finalize);
  });
  session_.reset();
  if (!ended.ok()) throw KernelFault(ended.cause, ended.message);
}

Outcome HostExecutor::annotated(const Trial& /*trial*/, Outcome outcome) {
  const std::vector<float>& c = latest_.c;
  const bool has_fault = !outcome.ok() && (c.empty() || outcome.cause != Cause::wrong_result);
  if (has_fault || mode_ != Mode::calls) session_.reset();

  const bool says_something = std::ranges::any_of(c, [&](float value) { return value != c[0]; });
  const bool repeats =
      latest_.repeats || (!outcome.values_right && says_something && c == last_right_c_);
  if (!c.empty()) last_right_c_ = outcome.values_right ? c : std::vector<float>{};
  if (outcome.values_right) pace_.note(outcome.shape, latest_.ms / 1e3);
  const std::string& refusal = latest_.refused.refusal;
  shortcuts_.repeats |= repeats;
  shortcuts_.skips_launch |= !latest_.launches && !repeats && (is_timed_ || refusal.empty());

  outcome.output = latest_.output;
  outcome.launch.local = latest_.local;
  if (latest_.log) outcome.settings = latest_.log->text();
  // Some drivers refuse such a launch and some take it, so the host code may have gone on or not.
  if (latest_.log && latest_.log->ran_nothing() &&
      (outcome.status() == Status::wrong || outcome.cause == Cause::exit)) {
    shortcuts_.runs_nothing = true;
    outcome.map = {};
    return failed(outcome, Cause::wrong_result,
                  "no work-item ran, because a global size is 0: " + outcome.settings);
  }
  if (outcome.status() == Status::wrong && !refusal.empty()) {
    outcome =
        failed(outcome, Cause::ignored_launch, formatted("{}, and the host code went on", refusal));
    outcome.map = {};
    if (latest_.refused.bad_work_group) outcome.symptom = Symptom::bad_work_group;
  }
  if (!repeats || (outcome.ok() && !is_timed_)) return outcome;
  const bool stands = !is_timed_ && outcome.status() != Status::wrong;
  return failed(
      outcome, stands ? outcome.cause : Cause::stale_result,
      "it returns an earlier call's result" + (outcome.ok() ? "" : ": " + outcome.message));
}

LaunchTrace HostExecutor::trace(const Shape& shape) {
  session_.reset();
  HostSession session(code_, sandbox_, shape, Guarding::room, true);
  // Following the data takes some seconds for each gigabyte.
  const double seconds = build_limit_seconds({}, sandbox_) + double(shape.bytes()) / 1e7;
  session.step(HostStep::initialize, seconds);
  session.step(HostStep::multiply, seconds);
  return session.step(HostStep::finalize, seconds).trace;
}

void run_once(const HostCode& code, const Rubric& rubric, const Settings& sandbox,
              const Shape& shape) {
  const Operands operands({shape, DataKind::integers}, GuardedEnd::start);
  HostExecutor executor(code, rubric, sandbox, HostExecutor::Mode::whole_runs, Guarding::none);
  executor.execute({}, operands, {.finite_poison = true});
  executor.release(false);
}

}  // namespace sgemm::grader
