#include "check/performer.h"

#include <algorithm>

#include "base/error.h"
#include "harness/launch/readings.h"
#include "harness/trial/limits.h"
#include "harness/verify/poison.h"

namespace sgemm::grader {

Status Call::status() const {
  return fault ? fault->status() : values_right() ? Status::ok : Status::wrong;
}

Performer::Performer(const Candidate& candidate, Settings settings)
    : candidate_(candidate),
      settings_(std::move(settings)),
      planner_(candidate_, settings_),
      runner_(candidate_, settings_, false) {}

Plan Performer::plan(const Shape& shape) {
  if (candidate_.engine != Engine::file) return {};
  Progress silent;
  try {
    return planner_.plan(signatures(), shape, silent);
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, error.what());
  }
}

BoundLaunch Performer::bind(const Launch& launch, const Shape& shape) const {
  if (candidate_.engine != Engine::file) return {};
  try {
    planner_.require_constraints(shape);
    BoundLaunch bound = bind_launch(launch, planner_.constants(), shape);
    require_within_limits(launch.signature, bound, settings_.device);
    return bound;
  } catch (const InputError& error) {
    throw KernelFault(Cause::refused, error.what());  // an expression with no value on this shape
  }
}

Launch Performer::recall(const LaunchUsed& used) {
  return possible_readings(signatures(), parse_manifest(used.manifest, "the record"),
                           settings_.device)
      .front();
}

LaunchUsed Performer::describe(const Launch& launch, const Shape& shape) const {
  LaunchUsed used{format_manifest(to_manifest(launch)), to_options(launch)};
  try {
    used.local = bind(launch, shape).local;
  } catch (const KernelFault&) {
    return used;
  }
  if (used.local.size() == 1) used.local.push_back(1);
  return used;
}

bool Performer::is_regular(const Shape& shape) const {
  return unit_of(shape) % unit_of(probe_shapes(clues(), {1, 1, 1}, false).front()) == 0;
}

double Performer::limit_seconds(const Launch& launch, const Shape& shape) {
  const Pace& pace = paces_[to_options(launch)];
  const double usual = launch_limit_seconds(candidate_, settings_, shape, {});
  if (pace.flops == 0) return usual;
  const double expected = pace.seconds * shape.flops() / pace.flops;
  return std::min(usual, launch_limit_seconds(candidate_, settings_, shape, expected));
}

std::optional<ArgumentFault> Performer::check_blas_arguments(const Launch& launch,
                                                             const Shape& shape,
                                                             std::optional<Tolerance> tolerance) {
  return sgemm::check_blas_arguments(runner_, launch, constants(), shape,
                                     limit_seconds(launch, shape), tolerance);
}

Call Performer::call(const Launch& launch, const Paper& paper, bool finite_poison) {
  const Operands& operands = paper.operands;
  const Shape& shape = operands.shape();
  Pace& pace = paces_[to_options(launch)];
  // A kernel that takes beta may multiply C by it, even when it is 0.
  finite_poison = finite_poison || candidate_.engine == Engine::clblast ||
                  std::count(launch.arguments.begin(), launch.arguments.end(), "beta") > 0;
  operands.wipe_c();
  Call call;
  try {
    const Run run{.launch = bind(launch, shape),
                  .finite_poison = finite_poison,
                  .end_to_end = settings_.end_to_end.has_value()};
    const Reply reply = runner_.run(operands, run, limit_seconds(launch, shape));
    runner_.pause();
    call.time = {median_ms(reply.samples), runner_.run_ms()};
    if (shape.flops() >= pace.flops) pace = {shape.flops(), call.time.parent_ms / 1e3};
    call.verdict =
        paper.judge ? paper.judge->judge(operands.c(), poison_value(finite_poison)) : Verdict{};
  } catch (const OverLimit&) {
    throw;
  } catch (const KernelFault& fault) {
    call.fault = fault;
  }
  try {
    runner_.unload();
    runner_.pause();
  } catch (const KernelFault& fault) {
    if (!call.fault) call.fault = fault;
  }
  return call;
}

}  // namespace sgemm::grader
