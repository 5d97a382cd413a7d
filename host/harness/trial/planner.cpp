#include "harness/trial/planner.h"

#include <algorithm>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/launch/own_steps.h"
#include "harness/launch/readings.h"
#include "harness/source/calls.h"
#include "harness/source/reach.h"
#include "harness/trial/candidates.h"
#include "harness/trial/probing.h"
#include "harness/trial/transposer.h"

namespace sgemm {
namespace {

std::string origin_of(const Inference& inference) {
  switch (inference.evidence) {
    case Evidence::verified:
      return "inferred on " + to_string(inference.shape);
    case Evidence::covers:
      return "inferred: its work-groups tile C, but no launch gave right values";
    default:
      return "guessed: every probe crashed or wrote nothing";
  }
}

// As kernels for FPGAs are. In a larger group, each work-item would repeat the whole product.
bool is_for_one_item(const std::string& text, const std::string& entry) {
  const std::vector<Token> code = active_code(text);
  const Reach reach = reach_of(entry, text, code);
  Identifiers names;
  for (const Declaration& each : reach.declarations) add_identifiers(each.tokens, names);
  for (const Definition& each : reach.definitions)
    add_identifiers(tokenize(value_text(text, each)), names);
  return std::ranges::none_of(names,
                              [](const std::string& name) { return name.starts_with("get_"); });
}

std::vector<Launch> for_probing(std::vector<Launch> readings, const std::string& text) {
  std::map<std::string, bool> alone;
  for (Launch& reading : readings) {
    const Signature& signature = reading.signature;
    if (!alone.contains(signature.entry))
      alone[signature.entry] = is_for_one_item(text, signature.entry);
    if (alone.at(signature.entry) && reading.local.empty() && signature.required_local.empty())
      reading.local = {"1", "1"};
    reading.pad.clear();
  }
  return readings;
}

// The name of the parameter for alpha or beta, if only code that an #if switches off uses it.
std::string switched_off_factor(const Launch& launch, const std::string& text) {
  const std::vector<Token> all = tokenize(text);
  const std::vector<Token> active = active_code(text);
  for (size_t i = 0; i < std::min(launch.arguments.size(), launch.signature.parameters.size());
       i++) {
    const std::string& name = launch.signature.parameters[i].name;
    const auto uses = [&](Tokens code) {
      return std::ranges::count(function_body(code, launch.signature.entry), name, &Token::text) >
             0;
    };
    if ((launch.arguments[i] == "alpha" || launch.arguments[i] == "beta") && uses(all) &&
        !uses(active))
      return name;
  }
  return "";
}

// A constant that could be a tile too large for the usual probe shapes, or 0.
int64_t oversized_tile(const Variables& constants) {
  int64_t tile = 0;
  for (const auto& [name, value] : constants) {
    if ((value == 512 || value == 1024) && !name.starts_with("MAX_")) tile = std::max(tile, value);
  }
  return tile;
}

// No launch was right, which proves nothing against a kernel that may have been called wrongly.
[[noreturn]] void doubt_signature(const Signature& signature, std::optional<size_t> guessed) {
  throw KernelFault(
      Cause::no_launch,
      guessed ? formatted("the kernel was right under no launch, but sgemm had to guess what {} "
                          "means; give the arguments in a manifest beside the kernel's file",
                          describe_parameter(signature, *guessed))
              : formatted("{} has no parameter for M, N or K, and was right under no launch; it "
                          "may be compiled for other sizes",
                          signature.entry));
}

}  // namespace

Planner::Planner(const Candidate& candidate, const Settings& settings)
    : candidate_(candidate),
      settings_(settings),
      constants_(find_constants(compiled_text(candidate), candidate.manifest.entry).values),
      clues_(find_clues(compiled_text(candidate))) {
  constants_.merge(device_limits(settings.device));
}

void Planner::require_constraints(const Shape& shape, const std::vector<std::string>& pad) const {
  const Manifest& manifest = candidate_.manifest;
  if (const auto broken = broken_constraint(
          manifest, launch_variables(constants_, padded_shape(pad, constants_, shape),
                                     storage_of(manifest)))) {
    throw KernelFault(Cause::refused, "the manifest's constraint does not hold: " + *broken);
  }
}

Plan Planner::plan(const std::vector<Signature>& signatures, const Shape& shape, Progress& progress,
                   bool takes_transposed) {
  const Manifest& manifest = candidate_.manifest;
  const std::vector<Launch> readings =
      possible_readings(signatures, manifest, settings_.device, constants_);
  Plan plan{readings.front()};
  if (manifest.global.empty()) {
    plan = inferred_plan(for_probing(readings, compiled_text(candidate_)), signatures,
                         padded_shape(manifest.pad, constants_, shape), progress);
    if (transposed_input(plan.launch.by_columns) && manifest.transposed.empty() &&
        !takes_transposed)
      add_transposing_step(signatures, plan);
    plan.launch.pad = manifest.pad;
  }
  if (const std::string& first = readings.front().signature.entry;
      first != plan.launch.signature.entry)
    plan.notes.push_back(formatted("{} was tried first, and was right under no launch", first));
  if (const auto matrix = transposed_input(plan.launch.by_columns)) {
    plan.notes.push_back(
        formatted("the kernel is given {} transposed, and its time leaves the transposing out",
                  name_of(*matrix)));
  }
  if (plan.doubt.empty()) plan.doubt = doubt_about(plan, signatures);
  return plan;
}

std::string Planner::describe(const Plan& plan, const Shape& shape) const {
  std::string text;
  for (const auto& [name, value] : candidate_.defines) text += formatted("-D {}={} ", name, value);
  if (plan.evidence) {
    text += formatted("{} ({})", to_options(plan.launch), plan.origin);
  } else if (!candidate_.built_in) {
    const BoundLaunch bound = bind_launch(plan.launch, constants_, shape);
    text += formatted(
        "{} ({} work-items, in groups {})", to_options(plan.launch), format_range(bound.global),
        bound.local.empty() ? "of the driver's choice" : "of " + format_range(bound.local));
  }
  return std::string(trim(text));
}

void Planner::add_transposing_step(const std::vector<Signature>& signatures, Plan& plan) {
  const std::string key = to_options(plan.launch);
  const char name = name_of(transposed_input(plan.launch.by_columns).value());
  if (!transposing_.contains(key))
    transposing_[key] = with_transposing_step(plan.launch, signatures, candidate_, settings_);
  plan.launch = transposing_.at(key);
  const std::string& entry = plan.launch.before.front().signature.entry;
  plan.origin += formatted(", after {} has transposed {}", entry, name);
  if (entry == own_transpose_signature().entry) {
    plan.notes.push_back(
        formatted("the kernel needs {0} transposed, so its time includes sgemm's own transposing; "
                  "--transposed {0} leaves that out",
                  name));
  }
}

std::string Planner::doubt_about(const Plan& plan, const std::vector<Signature>& signatures) const {
  const std::string& entry = plan.launch.signature.entry;
  std::vector<std::string> kernels;
  std::ranges::transform(signatures, std::back_inserter(kernels), &Signature::entry);
  if (const std::string called =
          kernels.size() > 1 ? called_local_kernel(compiled_text(candidate_), entry, kernels) : "";
      !called.empty()) {
    return formatted(
        "{} calls the kernel {}, and it is up to the driver what the __local variables of a called "
        "kernel are; declare them in {} and pass them on",
        entry, called, entry);
  }
  if (const std::string factor = switched_off_factor(plan.launch, compiled_text(candidate_));
      !factor.empty())
    return formatted(
        "an #if switches off every use of {}, so its host may give another -D when that matters",
        factor);
  if (plan.is_misindexed)
    return "it is right if its host transposes an input, or passes the sizes in another order";
  if (plan.evidence && has_fixed_sizes(plan.launch))
    return entry + " has no parameter for M, N or K, and is compiled for one shape";
  return "";
}

bool Planner::has_fixed_sizes(const Launch& launch) const {
  return takes_no_size(launch.arguments) && !clues_.uses_grid_size;
}

const Inference& Planner::probe(const std::vector<Launch>& readings,
                                const std::vector<Shape>& shapes, Progress& progress) {
  const Manifest& manifest = candidate_.manifest;
  // The easier shapes are probed only after a failure on the first.
  auto known = std::find_if(probings_.begin(), probings_.end(), [&](const Probing& probing) {
    const auto* inference = std::get_if<Inference>(&probing.second);
    return probing.first == shapes || (inference != nullptr && inference->shape == shapes.front() &&
                                       inference->evidence == Evidence::verified);
  });
  if (known == probings_.end()) {
    progress.step(candidate_.name + ": inferring the launch");
    try {
      probings_.emplace_back(
          shapes, infer_by_probing(
                      {readings, clues_, constants_, shapes, settings_.device,
                       manifest.arguments.empty(), candidate_.local_hints,
                       manifest.local.empty() || candidate_.local_is_nominal, !settings_.sandbox},
                      candidate_, settings_));
    } catch (const KernelFault& fault) {
      probings_.emplace_back(shapes, fault);
    }
    known = probings_.end() - 1;
  }
  if (const auto* fault = std::get_if<KernelFault>(&known->second)) throw KernelFault(*fault);
  return std::get<Inference>(known->second);
}

Plan Planner::inferred_plan(const std::vector<Launch>& readings,
                            const std::vector<Signature>& signatures, const Shape& shape,
                            Progress& progress) {
  const Manifest& manifest = candidate_.manifest;
  const bool one_size = takes_one_size(readings.front().arguments);
  const bool is_fixed = has_fixed_sizes(readings.front());
  const std::vector<Shape> shapes = is_fixed ? std::vector<Shape>{{shape.m, shape.n, shape.k}}
                                             : probe_shapes(clues_, shape, one_size);
  const auto try_on = [&](const std::vector<Shape>& those) {
    return result_of<KernelFault>([&] { return probe(readings, those, progress); });
  };
  const int64_t tile = is_fixed ? 0 : oversized_tile(constants_);
  const auto is_verified = [](const std::optional<Inference>& found) {
    return found && found->evidence == Evidence::verified;
  };
  const std::vector<Shape> large = {{tile, 2 * tile, unit_of(shapes.front())}};
  const bool on_large = tile > 0 && !is_verified(try_on(shapes)) && is_verified(try_on(large));
  const Inference inference = probe(readings, on_large ? large : shapes, progress);
  if (inference.evidence != Evidence::verified && manifest.arguments.empty()) {
    const auto guessed = guessed_parameter(inference.launch.signature);
    if (guessed || is_fixed) doubt_signature(inference.launch.signature, guessed);
  }
  if (inference.evidence == Evidence::covers && tile > 0 &&
      uses_local_memory(inference.launch.signature)) {
    throw KernelFault(
        Cause::no_launch,
        formatted("no launch gave right values, but the kernel's tile may be {} long, which is too "
                  "long to probe fully; "
                  "put a manifest with the local and global sizes beside the kernel's file",
                  tile));
  }
  Plan plan{.launch = as_declared(inference.launch, readings, signatures),
            .evidence = inference.evidence};
  plan.origin = origin_of(inference);
  plan.is_misindexed = to_options(plan.launch) != to_options(inference.launch);
  if (plan.is_misindexed) {
    plan.notes.push_back(
        "it indexes as if an input were transposed or the sizes swapped; if that is meant, run it "
        "with " +
        to_options(inference.launch));
  }
  if (has_exact_grid(plan.launch) && manifest.infers_pad) {
    // Padding lets its work-groups keep their size.
    for (std::string& size : plan.launch.local)
      size = std::to_string(nominal_size(size).value_or(1));
  } else if (has_exact_grid(plan.launch)) {
    plan.notes.emplace_back(
        "it has no edge tests and no local memory, so it gets an exact grid, whose work-groups "
        "are small where the sizes are odd");
  }
  if (on_large) {
    plan.doubt = formatted("its tile seems to be {} long, and it is right on {}", tile,
                           to_string(inference.shape));
  } else if (inference.shape != shapes.front() && !(one_size && manifest.pads())) {
    plan.notes.push_back(formatted(
        "it is right on {} but not on {}{}", to_string(inference.shape), to_string(shapes.front()),
        one_size ? "; it takes one size, so it may be meant for square matrices only"
                 : "; check its strides and bounds"));
  }
  return plan;
}

}  // namespace sgemm
