#include "trial/row.h"

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/format.h"
#include "core/poison.h"
#include "core/strings.h"
#include "kernel/readings.h"
#include "trial/contenders.h"
#include "trial/limits.h"
#include "trial/probing.h"

namespace sgemm {
namespace {

std::string describe_inference(const Inference& inference, const Shape& probed) {
  const std::string options = to_options(inference.launch);
  switch (inference.evidence) {
    case Evidence::verified:
      return formatted("{} (inferred on {})", options, to_string(probed));
    case Evidence::covers:
      return options + " (inferred: it covers C, but no launch gave right values)";
    default:
      return options + " (guessed: every probe crashed or wrote nothing)";
  }
}

}  // namespace

Row::Row(Contender contender, const Settings& settings)
    : contender_(std::move(contender)),
      settings_(settings),
      constants_(find_constants(compiled_text(contender_)).values),
      runner_(contender_, settings_, false) {}

void Row::begin(const Shape& shape) {
  outcome_ = {.kernel = contender_.name, .shape = shape};
  series_ = {};
  expected_seconds_.reset();
  try {
    if (contender_.engine == Engine::file) {
      if (const auto broken = broken_constraint(
              contender_.manifest,
              launch_variables(constants_, shape, storage_of(contender_.manifest)))) {
        return fail(Status::refused, "the manifest's constraint does not hold: " + *broken);
      }
    }
    if (lasting_fault_) return fail(lasting_fault_->status(), lasting_fault_->what());
    runner_.build();
    if (contender_.engine == Engine::file) find_launch();
  } catch (const KernelFault& fault) {
    lasting_fault_ = fault;
    fail(fault.status(), fault.what());
  } catch (const InputError& error) {
    fail(Status::refused, error.what());
  }
}

void Row::find_launch() {
  const Manifest& manifest = contender_.manifest;
  const std::vector<Launch> readings =
      possible_readings(runner_.build(), manifest, settings_.device);
  if (!manifest.global.empty()) {
    launch_ = readings.front();
    if (!contender_.built_in) outcome_.launch = to_options(launch_);
  } else {
    const Clues clues = find_clues(compiled_text(contender_));
    const Shape shape =
        probe_shape(clues, outcome_.shape, takes_one_size(readings.front().arguments));
    if (!inference_ || shape != probed_shape_) {
      inference_ = infer_by_probing(
          {readings, clues, constants_, shape, settings_.device, manifest.arguments.empty()},
          contender_, settings_);
      probed_shape_ = shape;
    }
    launch_ = inference_->launch;
    outcome_.launch = describe_inference(*inference_, probed_shape_);
  }
  std::vector<std::string> parts;
  for (const auto& [name, value] : contender_.defines)
    parts.push_back(formatted("-D {}={}", name, value));
  if (!outcome_.launch.empty()) parts.push_back(outcome_.launch);
  outcome_.launch = join(parts, " ");
}

// A kernel that takes beta may multiply C by it, even when it is 0. Some of CLBlast's do.
bool Row::reads_c() const {
  return contender_.engine == Engine::clblast ||
         std::count(launch_.arguments.begin(), launch_.arguments.end(), "beta") > 0;
}

std::optional<Reply> Row::run(const Operands& operands, Run run) {
  const Shape& shape = operands.shape();
  try {
    if (contender_.engine == Engine::file) {
      run.launch = bind_launch(launch_, constants_, shape);
      if (shape == outcome_.shape) outcome_.geometry = run.launch;
      require_within_limits(launch_.signature, run.launch, settings_.device);
    }
    std::optional<double> expected = expected_seconds_;
    if (expected) *expected *= shape.flops() / outcome_.shape.flops();
    Reply reply =
        runner_.run(operands, run, launch_limit_seconds(contender_, settings_, shape, expected));
    if (contender_.engine != Engine::file) outcome_.launch = runner_.loaded().message;
    return reply;
  } catch (const KernelFault& fault) {
    fail(fault.status(), fault.what());
  } catch (const InputError& error) {
    fail(Status::refused, error.what());
  }
  outcome_.output = runner_.output();
  return std::nullopt;
}

std::optional<Reply> Row::run_checked(const Operands& operands, const Judge& judge, Run run) {
  run.finite_poison = run.finite_poison || reads_c();
  std::optional<Reply> reply = this->run(operands, run);
  if (!reply) return reply;
  const Verdict verdict = judge.judge(operands.c(), poison_value(run.finite_poison));
  outcome_.error = verdict.error;
  if (!verdict.flaw.empty()) {
    fail(Status::wrong, formatted("{} (on {} data)", verdict.flaw, to_string(judge.data_kind())));
  }
  if (series_.empty()) {
    outcome_.output = runner_.output();
    if (reply->transfer_ms > 0)
      outcome_.transfers = {runner_.loaded().transfer_ms, reply->transfer_ms};
  }
  return reply;
}

void Row::unload() {
  try {
    runner_.unload();
  } catch (const KernelFault& fault) {
    fail(fault.status(), fault.what());
  }
}

// The first fault stands, unless it was only a wrong result and a graver one follows.
void Row::fail(Status status, const std::string& message) {
  if (!runnable() || outcome_.status == status) return;
  outcome_.status = status;
  outcome_.message = message;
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
  const bool ran = outcome_.status == Status::wrong || outcome_.status == Status::unsafe ||
                   outcome_.status == Status::crash;
  const Shape& shape = outcome_.shape;
  if (ran && inference_ && inference_->evidence == Evidence::verified) {
    const int64_t unit = std::gcd(probed_shape_.m, std::gcd(probed_shape_.n, probed_shape_.k));
    if (inference_->flawless &&
        (shape.m % unit != 0 || shape.n % unit != 0 || shape.k % unit != 0)) {
      outcome_.notes.push_back(formatted(
          "it gave right values on {}; if it needs multiples of its tile, try such a size",
          to_string(probed_shape_)));
    }
  }
  if (ran && takes_one_size(launch_.arguments) && (shape.m != shape.n || shape.n != shape.k)) {
    outcome_.notes.emplace_back("it takes one size, so it may be meant for square matrices only");
  }
  return outcome_;
}

}  // namespace sgemm
