#include "harness/trial/kernel_executor.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "harness/launch/readings.h"
#include "harness/trial/blas_arguments.h"
#include "harness/trial/padding.h"
#include "harness/verify/poison.h"
#include "harness/worker/driver_fault.h"

namespace sgemm {
namespace {

// An expression of the launch may have no value on some shape.
template <class Step>
auto refusing_bad_input(const Step& step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, error.what());
  }
}

}  // namespace

KernelExecutor::KernelExecutor(Candidate candidate, Settings settings)
    : Executor(std::move(candidate)),
      settings_(std::move(settings)),
      planner_(this->candidate(), settings_),
      runner_(this->candidate(), settings_, false) {}

Plan KernelExecutor::plan(const Shape& shape, Progress& progress, bool takes_transposed) {
  const std::vector<Signature>& found = signatures();
  if (!is_file()) return {};
  Plan plan =
      refusing_bad_input([&] { return planner_.plan(found, shape, progress, takes_transposed); });
  if (candidate().manifest.infers_pad) {
    std::vector<std::string>& pad = pads_[to_options(plan.launch)];
    if (pad.empty()) pad = infer_pad(*this, plan.launch);
    plan.launch.pad = pad;
  }
  plan.description = refusing_bad_input([&] { return planner_.describe(plan, shape); });
  return plan;
}

// A .cl file has one way of storing each matrix. Where transposes are asked for and it has another,
// it cannot run: its time would leave the transposing out.
void KernelExecutor::require_storage(const Launch& launch, const Storage& transposed) const {
  if (transposed == Storage{}) return;
  const bool built_in = candidate().built_in;
  for (const Matrix matrix : {kA, kB}) {
    if ((launch.by_columns[matrix] != launch.by_columns[kC]) == transposed[matrix]) continue;
    throw KernelFault(
        built_in ? Cause::unsupported : Cause::refused,
        formatted("it takes {} {}transposed, and this product has it {}transposed{}",
                  name_of(matrix), transposed[matrix] ? "un" : "", transposed[matrix] ? "" : "un",
                  built_in ? "" : "; leave the transposes out, or ask for the kernel's own"));
  }
}

// A build that failed is not tried again for each workload.
void KernelExecutor::build_once() {
  if (build_fault_) throw KernelFault(*build_fault_);
  try {
    signatures();
  } catch (const KernelFault& fault) {
    if (fault.cause() != Cause::outside_kill) build_fault_ = fault;
    throw;
  }
}

TrialState KernelExecutor::prepare(const Workload& workload, Progress& progress) {
  const Shape& shape = workload.shape;
  paces_.clear();
  Plan found;
  Outcome outcome = after_step({.kernel = candidate().name, .shape = shape}, [&] {
    if (const Manifest& manifest = candidate().manifest; is_file() && !manifest.infers_pad)
      refusing_bad_input([&] { planner_.require_constraints(shape, manifest.pad); });
    build_once();
    found = plan(shape, progress, workload.transposed != Storage{});
    if (is_file()) require_storage(found.launch, workload.transposed);
  });
  outcome.values_right = outcome.ok();
  outcome.launch = describe(found.launch, shape);
  outcome.settings = found.description;
  outcome.notes = found.notes;
  if (!found.doubt.empty() && !found.is_misindexed) outcome.notes.push_back(found.doubt);
  return {this, trial(workload, found.launch), outcome};
}

BoundLaunch KernelExecutor::bind(const Launch& launch, const Shape& shape) const {
  if (!is_file()) return {};
  return refusing_bad_input([&] {
    planner_.require_constraints(shape, launch.pad);
    BoundLaunch bound = bind_launch(launch, planner_.constants(), shape);
    require_all_within_limits(launch, bound, settings_.device);
    return bound;
  });
}

LaunchUsed KernelExecutor::describe(const Launch& launch, const Shape& shape) const {
  if (launch.global.empty()) return {};
  BoundLaunch bound;
  after_step({}, [&] {
    bound = refusing_bad_input([&] { return bind_launch(launch, planner_.constants(), shape); });
  });
  return {format_manifest(to_manifest(launch)), to_options(launch), bound.local, bound.global,
          bound.entry};
}

Launch KernelExecutor::recall(const LaunchUsed& used) {
  return possible_readings(signatures(), parse_manifest(used.manifest, "the record"),
                           settings_.device)
      .front();
}

bool KernelExecutor::reads_c(const Launch& launch) const {
  return candidate().engine == Engine::clblast || launch.passes("beta");
}

Computed KernelExecutor::execute(const Trial& trial, const Operands& operands, const Calls& calls) {
  shape_ = operands.shape();
  reply_ = {};
  Run run{.launch = bind(trial.launch, shape_),
          .finite_poison = calls.finite_poison || reads_c(trial.launch),
          .flush_caches = calls.as_timed && settings_.flush_caches,
          .warm_ups = calls.warm_ups,
          .samples = calls.samples,
          .end_to_end = calls.as_timed && settings_.end_to_end,
          .mode = settings_.end_to_end.value_or(TransferMode::pageable)};
  steps_.clear();
  if (!run.launch.before.empty() || !run.launch.after.empty())
    std::ranges::transform(run.launch.steps(), std::back_inserter(steps_), &BoundStep::entry);
  if (!is_file()) run.launch.by_columns = operands.transposed();
  // A worker in a sandbox cannot be trusted to poison C.
  if (settings_.sandbox) operands.wipe_c();

  Pace& pace = paces_[to_options(trial.launch)];
  reply_ = runner_.run(operands, run, pace.limit_seconds(candidate(), settings_, shape_));
  runner_.pause();
  const double parent_ms = runner_.run_ms() / (run.warm_ups + run.samples);
  for (Sample& sample : reply_.samples) sample.parent_ms = parent_ms;
  pace.note(shape_, (settings_.sandbox ? parent_ms : median_ms(reply_.samples)) / 1e3);
  return {operands.c(), poison_value(run.finite_poison), reply_.samples};
}

void KernelExecutor::release(bool more_follow) {
  const bool has_room = runner_.works_in_place(shape_) ||
                        all_fit_at_once(shape_, settings_.device, settings_.executors);
  if (!more_follow || !has_room || settings_.sandbox) runner_.unload();
  runner_.pause();
}

Outcome KernelExecutor::annotated(const Trial& trial, Outcome outcome) {
  outcome.output = runner_.output();
  outcome.launch = describe(trial.launch, outcome.shape);
  // Whether other work-groups read the input before it changed is up to the device and its load.
  if (outcome.cause == Cause::changed_input) outcome.values_right = false;
  // Only a .cl file's loops can be watched.
  if (outcome.misbehaved() && !is_file() && runner_.driver_cuts_loops()) {
    const KernelFault fault =
        driver_fault(settings_.device, formatted("{}, and the call has gone wrong", kCutsLoops));
    outcome = failed(outcome, fault.cause(), fault.what());
    outcome.diagnosis = {};
  }
  // The kernel is at fault either way, but elsewhere it would have hung.
  if (outcome.symptom == Symptom::unwritten && is_file() && runner_.driver_cuts_loops()) {
    outcome.message += formatted(
        "; the driver, {}, deletes an endless loop and all that follows it, so look for one",
        driver_name(settings_.device));
  }
  if (reply_.samples.empty()) return outcome;
  if (const double ms = runner_.loaded().empty_launch_ms; ms > 0) outcome.empty_launch_ms = ms;
  for (const std::string& entry : steps_) outcome.steps.push_back({entry});
  if (!is_file()) outcome.settings = runner_.loaded().message;
  if (candidate().is_library()) outcome.route = reply_.route;
  if (reply_.transfer_ms > 0)
    outcome.transfers = {runner_.loaded().transfer_ms, reply_.transfer_ms};
  return outcome;
}

Outcome KernelExecutor::check_blas_arguments(const Trial& trial, Outcome outcome,
                                             std::optional<Tolerance> tolerance) {
  const Shape& shape = trial.workload.shape;
  const double seconds =
      paces_[to_options(trial.launch)].limit_seconds(candidate(), settings_, shape);
  const Outcome found =
      check_other_arguments(runner_, trial.launch, planner_.constants(), shape, seconds, tolerance);
  runner_.pause();
  if (found.ok()) return outcome;
  outcome.values_right = found.values_right;
  outcome.hazards = outcome.hazards | found.hazards;
  outcome.symptom = Symptom::blas_arguments;
  return outcome.ok() ? failed(outcome, found.cause, found.message) : outcome;
}

}  // namespace sgemm
