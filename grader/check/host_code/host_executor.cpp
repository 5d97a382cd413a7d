#include "check/host_code/host_executor.h"

#include <algorithm>

#include "harness/trial/limits.h"
#include "harness/verify/poison.h"

namespace sgemm::grader {

HostExecutor::HostExecutor(const HostCode& code, const Rubric& rubric, Settings sandbox)
    : code_(code), rubric_(rubric), sandbox_(std::move(sandbox)) {}

void HostExecutor::take(HostStep step, HostCall& call) {
  const Shape& shape = session_->shape();
  // The work may be in any step, and the first also builds the kernel.
  double seconds = launch_limit_seconds({}, sandbox_, shape, {});
  if (most_flops_ > 0)
    seconds = std::min(
        seconds, launch_limit_seconds({}, sandbox_, shape, seconds_per_flop_ * shape.flops()));
  if (step == HostStep::initialize) {
    seconds = std::max(seconds, build_limit_seconds({}, sandbox_));
    has_launched_ = false;
  }
  const HostReport report = session_->step(step, seconds);
  call.time.ms = call.time.parent_ms += session_->step_ms();
  if (call.output.empty()) call.output = session_->output();
  if (!report.refusal.empty()) call.refusal = report.refusal;
  if (step != HostStep::initialize) call.launches += std::clamp<int64_t>(report.launches, 0, 1);
  if (step != HostStep::multiply) return;
  if (report.local.size() <= 3) call.local = report.local;
  call.repeats |= has_launched_ && report.launches == 0;
  has_launched_ |= report.launches > 0;
}

HostCall HostExecutor::judged(const Paper& paper, bool finite_poison,
                              const std::function<void(float, HostCall&)>& work) {
  const float poison = rubric_.zeroed_c ? 0 : poison_value(finite_poison);
  const Inputs inputs = paper.operands.inputs();
  HostCall call;
  try {
    work(poison, call);
    std::vector<float> c = session_->result();
    call.verdict = paper.judge ? paper.judge->judge(c, poison) : Verdict{};
    const bool says_something = std::ranges::any_of(c, [&](float value) { return value != c[0]; });
    call.repeats |= !call.values_right() && says_something && c == last_result_;
    last_result_ = call.values_right() ? std::move(c) : std::vector<float>{};
    if (call.values_right() && inputs.shape.flops() >= most_flops_) {
      most_flops_ = inputs.shape.flops();
      seconds_per_flop_ = call.time.ms / 1e3 / most_flops_;
    }
    session_->audit(inputs);
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    call.fault = fault;
    session_.reset();
  }
  return call;
}

HostCall HostExecutor::call(const Paper& paper, bool finite_poison) {
  return judged(paper, finite_poison, [&](float poison, HostCall& call) {
    if (!session_ || session_->shape() != paper.operands.shape()) {
      session_.emplace(code_, sandbox_, paper.operands.shape());
      take(HostStep::initialize, call);
      call.time = {};
    }
    session_->fill_c(poison);
    session_->hand(paper.operands.inputs());
    take(HostStep::multiply, call);
  });
}

std::optional<KernelFault> HostExecutor::finish() {
  std::optional<KernelFault> found;
  try {
    HostCall unused;
    if (session_) take(HostStep::finalize, unused);
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    found = fault;
  }
  session_.reset();
  return found;
}

HostCall HostExecutor::whole(const Paper& paper, bool finite_poison, int multiplications) {
  HostCall result = judged(paper, finite_poison, [&](float poison, HostCall& call) {
    session_.emplace(code_, sandbox_, paper.operands.shape());
    session_->hand(paper.operands.inputs());
    session_->fill_c(poison);
    take(HostStep::initialize, call);
    for (int i = 0; i < multiplications; i++) {
      if (i > 0) session_->fill_c(poison);
      take(HostStep::multiply, call);
    }
    take(HostStep::finalize, call);
  });
  session_.reset();
  return result;
}

LaunchTrace HostExecutor::trace(const Shape& shape) {
  session_.reset();
  HostSession session(code_, sandbox_, shape, true);
  // Following the data takes some seconds for each gigabyte.
  const double seconds = build_limit_seconds({}, sandbox_) + double(shape.bytes()) / 1e7;
  session.step(HostStep::initialize, seconds);
  session.step(HostStep::multiply, seconds);
  return session.step(HostStep::finalize, seconds).trace;
}

}  // namespace sgemm::grader
