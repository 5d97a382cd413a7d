#include "harness/trial/kernel_executor.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "harness/trial/blas_arguments.h"
#include "harness/trial/endless_loop.h"
#include "harness/trial/limits.h"
#include "harness/trial/reference_solver.h"
#include "harness/verify/poison.h"

namespace sgemm {

Row::Row(Candidate candidate, const Settings& settings)
    : candidate_(std::move(candidate)),
      settings_(settings),
      planner_(candidate_, settings_),
      runner_(candidate_, settings_, false) {}

void Row::begin(const Shape& shape, Progress& progress) {
  outcome_ = {.kernel = candidate_.name, .shape = shape};
  series_ = {};
  expected_seconds_.reset();
  attempt([&] {
    if (candidate_.engine == Engine::file) planner_.require_constraints(shape);
    build();
    if (candidate_.engine != Engine::file) return;
    const Plan plan = planner_.plan(runner_.build(), shape, progress);
    launch_ = plan.launch;
    outcome_.launch = plan.description;
    outcome_.notes = plan.notes;
  });
}

void Row::require_storage(const Storage& transposed) {
  if (candidate_.engine != Engine::file || transposed == Storage{}) return;
  for (const Matrix matrix : {kA, kB}) {
    if ((launch_.by_columns[matrix] != launch_.by_columns[kC]) == transposed[matrix]) continue;
    fail(candidate_.built_in ? Status::unsupported : Status::refused,
         formatted(
             "it takes {} {}transposed, and this product has it {}transposed{}", name_of(matrix),
             transposed[matrix] ? "un" : "", transposed[matrix] ? "" : "un",
             candidate_.built_in ? "" : "; leave the transposes out, or ask for the kernel's own"));
  }
}

void Row::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const KernelFault& fault) {
    fail(fault.status(), fault.what());
  } catch (const InputError& error) {
    fail(Status::refused, error.what());  // an expression that has no value on this shape
  }
}

// A build that failed is not tried again for each shape.
void Row::build() {
  if (build_fault_) throw KernelFault(*build_fault_);
  try {
    runner_.build();
  } catch (const KernelFault& fault) {
    build_fault_ = fault;
    throw;
  }
}

// A kernel that takes beta may multiply C by it, even when it is 0. Some of CLBlast's do.
bool Row::reads_c() const {
  return candidate_.engine == Engine::clblast ||
         std::count(launch_.arguments.begin(), launch_.arguments.end(), "beta") > 0;
}

double Row::limit_seconds(const Shape& shape) const {
  std::optional<double> expected = expected_seconds_;
  if (expected) *expected *= shape.flops() / outcome_.shape.flops();
  return launch_limit_seconds(candidate_, settings_, shape, expected);
}

std::optional<Reply> Row::run(const Operands& operands, Run run) {
  const Shape& shape = operands.shape();
  std::optional<Reply> reply;
  attempt([&] {
    if (candidate_.engine == Engine::file) {
      planner_.require_constraints(shape);
      run.launch = bind_launch(launch_, planner_.constants(), shape);
      if (shape == outcome_.shape) outcome_.geometry = run.launch;
      require_within_limits(launch_.signature, run.launch, settings_.device);
    } else {
      run.launch.by_columns = operands.transposed();
    }
    reply = runner_.run(operands, run, limit_seconds(shape));
    if (candidate_.engine != Engine::file) outcome_.launch = runner_.loaded().message;
  });
  if (!reply) outcome_.output = runner_.output();
  return reply;
}

std::optional<Reply> Row::run_checked(const Operands& operands, const Judge& judge, Run run) {
  run.finite_poison = run.finite_poison || reads_c();
  std::optional<Reply> reply = this->run(operands, run);
  if (!reply) return reply;
  const Verdict verdict = judge.judge(operands.c(), poison_value(run.finite_poison));
  outcome_.error = verdict.error;
  if (candidate_.is_library()) outcome_.route = reply->route;
  if (!verdict.flaw.empty()) {
    fail(Status::wrong, formatted("on {}, {}", describe(judge.data_kind()), verdict.flaw));
  }
  if (series_.empty()) {
    outcome_.output = runner_.output();
    if (reply->transfer_ms > 0)
      outcome_.transfers = {runner_.loaded().transfer_ms, reply->transfer_ms};
  }
  return reply;
}

// Returns whether the matrices were aligned.
bool Row::check_against(GuardedEnd end, const Shape& shape) {
  const Operands operands({shape, DataKind::integers}, end);
  run_checked(operands, judge_on_host(operands, DataKind::integers), {.finite_poison = true});
  unload();
  return operands.aligned();
}

void Row::check_on(const Shape& shape) {
  const bool aligned = check_against(GuardedEnd::end, shape);
  if (aligned || settings_.device.kind != DeviceKind::cpu || outcome_.status != Status::crash)
    return;
  // A kernel has the right to expect aligned buffers.
  pardon();
  check_against(GuardedEnd::start, shape);
}

bool Row::is_right_on(const Shape& shape) {
  Outcome kept = outcome_;
  pardon();
  check_on(shape);
  return std::exchange(outcome_, std::move(kept)).status == Status::ok;
}

void Row::check_blas_arguments(const Shape& shape) {
  attempt([&] {
    if (const auto fault = sgemm::check_blas_arguments(runner_, launch_, planner_.constants(),
                                                       shape, limit_seconds(shape)))
      fail(fault->status, fault->message);
  });
}

void Row::check_loops_end() {
  if (loops_end_) return;
  const auto message = find_endless_loop(candidate_, settings_, launch_, outcome_.shape);
  if (message) fail(Status::timeout, *message);
  loops_end_ = !message;
}

std::string Row::check_races(const Shape& shape) {
  if (find_oclgrind().empty())
    return unchecked_because("Oclgrind is not installed (sudo apt install oclgrind)");
  if (!races_)
    races_.emplace(candidate_, settings_, planner_.constants(),
                   [this](const Launch&, const Shape& sample) { return is_right_on(sample); });
  races_->renew_budget();
  try {
    const RaceVerdict verdict = races_->on(launch_, shape, outcome_.status);
    verdict.amend(outcome_.status, outcome_.message);
    return verdict.gap;
  } catch (const MachineError& error) {
    return unchecked_because(formatted("Oclgrind does not work here, as {}", error.what()));
  }
}

void Row::unload() {
  attempt([this] { runner_.unload(); });
}

// The first fault stands, unless it was only a wrong result and a graver one follows.
void Row::fail(Status status, const std::string& message) {
  if (!runnable() || outcome_.status == status) return;
  outcome_.status = status;
  outcome_.message = message;
}

bool Row::misbehaved() const {
  const Status status = outcome_.status;
  return status == Status::wrong || status == Status::unsafe || status == Status::crash;
}

void Row::pardon() {
  outcome_ = {.kernel = outcome_.kernel,
              .shape = outcome_.shape,
              .launch = outcome_.launch,
              .notes = outcome_.notes};
}

Outcome Row::conclude() {
  if (!runnable()) outcome_.error.reset();
  if (ok()) {
    outcome_.timing = series_.timing();
    if (outcome_.timing->by_host_clock) {
      outcome_.notes.emplace_back(
          "the driver's event times disagree with the host's clock, so the time is the host's");
    }
  }
  return outcome_;
}

}  // namespace sgemm
