#include "trial/row.h"

#include <algorithm>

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

std::string describe(Evidence evidence, const Shape& probed) {
  switch (evidence) {
    case Evidence::verified:
      return "inferred on " + to_string(probed);
    case Evidence::covers:
      return "inferred: it covers C, but no launch gave right values";
    default:
      return "guessed: every probe crashed or wrote nothing";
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
    const Manifest& manifest = contender_.manifest;
    if (contender_.engine == Engine::file) {
      if (const auto broken = broken_constraint(
              manifest, launch_variables(constants_, shape, storage_of(manifest)))) {
        return fail(Status::refused, "the manifest's constraint does not hold: " + *broken);
      }
    }
    build();
    if (contender_.engine == Engine::file) find_launch();
  } catch (const KernelFault& fault) {
    fail(fault.status(), fault.what());
  } catch (const InputError& error) {
    fail(Status::refused, error.what());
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

void Row::find_launch() {
  const std::vector<Launch> readings =
      possible_readings(runner_.build(), contender_.manifest, settings_.device);
  std::vector<std::string> parts;
  for (const auto& [name, value] : contender_.defines)
    parts.push_back(formatted("-D {}={}", name, value));
  launch_ = readings.front();
  if (launch_.global.empty()) {
    parts.push_back(infer(readings));
  } else if (!contender_.built_in) {
    parts.push_back(to_options(launch_));
  }
  outcome_.launch = join(parts, " ");
  if (const auto matrix = transposed_input(launch_.by_columns)) {
    outcome_.notes.push_back(
        formatted("it is handed {} transposed, which is not in its time", name_of(*matrix)));
  }
}

// Sets the launch, and returns its description.
std::string Row::infer(const std::vector<Launch>& readings) {
  const Clues clues = find_clues(compiled_text(contender_));
  const Shape shape =
      probe_shape(clues, outcome_.shape, takes_one_size(readings.front().arguments));
  if (shape != probed_shape_) {
    try {
      inference_ = infer_by_probing({readings, clues, constants_, shape, settings_.device,
                                     contender_.manifest.arguments.empty()},
                                    contender_, settings_);
    } catch (const KernelFault& fault) {
      inference_ = fault;
    }
    probed_shape_ = shape;
  }
  if (const auto* fault = std::get_if<KernelFault>(&inference_)) throw KernelFault(*fault);
  const Inference& inference = std::get<Inference>(inference_);
  launch_ = inference.launch;
  const Storage& given = readings.front().by_columns;
  const auto transposed = transposed_input(launch_.by_columns);
  if (transposed && launch_.by_columns != given && !means_to_transpose(runner_.build())) {
    outcome_.notes.push_back(
        formatted("it indexes {} as if transposed; if that is meant, run it with {}",
                  name_of(*transposed), to_options(launch_)));
    launch_.by_columns = given;
  }
  return formatted("{} ({})", to_options(launch_), describe(inference.evidence, shape));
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
    fail(Status::wrong, formatted("on {}, {}", describe(judge.data_kind()), verdict.flaw));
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
  const Shape& shape = outcome_.shape;
  if (!ok() && takes_one_size(launch_.arguments) && (shape.m != shape.n || shape.n != shape.k)) {
    outcome_.notes.emplace_back("it takes one size, so it may be meant for square matrices only");
  }
  return outcome_;
}

}  // namespace sgemm
