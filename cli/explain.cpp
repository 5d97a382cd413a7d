#include <cmath>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "engine/profile/ceilings.h"
#include "explain_options.h"
#include "options.h"
#include "probe/profiling.h"
#include "report/explain_report.h"
#include "report/terminal_progress.h"

namespace sgemm {
namespace {

// Whether it asks about something other than our own kernels on a real device.
bool is_what_if(const Question& question, const MachineFigures& figures) {
  return question.element_bytes != kFloatBytes || question.merge || question.tile ||
         figures.cores || figures.core_flops;
}

std::vector<Shape> shapes_to_measure(const ExplainResults& results, const MachineFigures& figures) {
  std::vector<Shape> shapes;
  for (const ExplainedCase& explained : results.cases) {
    if (is_what_if(explained.question, figures) || results.profile) {
      throw InputError(
          "--measure times the built-in f32 kernels on the device, so it cannot go with another "
          "dtype, or with --merge, --tile, --cores, --core-flops or --profile");
    }
    shapes.push_back(explained.question.shape);
  }
  return shapes;
}

void explain_case(ExplainedCase& explained, const std::optional<Profile>& profile,
                  const MachineFigures& figures) {
  const Question& question = explained.question;
  Machine& machine = explained.machine;
  machine = profile ? machine_of(*profile, question.element_bytes)
                    : Machine{.bandwidth = HUGE_VAL, .cache_bandwidth = HUGE_VAL};
  machine.cores = figures.cores.value_or(machine.cores);
  machine.core_flops = figures.core_flops.value_or(machine.core_flops);
  machine.bandwidth = figures.bandwidth.value_or(machine.bandwidth);
  machine.cache_bandwidth = std::max(machine.cache_bandwidth, machine.bandwidth);
  const bool is_ideal =
      !profile || is_what_if(question, figures) || profile->device.kind == DeviceKind::cpu;
  explained.strategies = is_ideal ? explain_ideal(machine, question)
                                  : explain_fast(profile->device, machine, question.shape);
}

Profile profile_of_device(const Settings& settings, Progress& progress) {
  if (std::optional<Profile> stored = stored_profile(settings.device, progress)) return *stored;
  progress.announce(
      formatted("{} has no profile yet, so it is probed first", one_line(settings.device.name)));
  Profile profile = probe_device(settings, progress);
  store_profile(profile, progress);
  return profile;
}

// The ladder is slow, and would crowd a chart of many cases.
std::vector<std::string> kernels_to_draw(const Arguments& arguments) {
  if (!arguments.has("html")) return {};
  if (arguments.has("cases")) return {"fast", "split"};
  return {"naive", "tiled32", "reg64x32", "fast", "split"};
}

}  // namespace

int explain_command(const Words& words) {
  const Arguments arguments("explain M N K [options]", explain_options(), words);
  if (arguments.shows_help()) return kExitDone;
  const MachineFigures figures = read_machine_figures(arguments);
  ExplainResults results{read_profile(arguments), arguments.has("cases"), read_cases(arguments)};
  for (const char* output : {"csv", "html"}) {
    if (const auto path = arguments.get(output)) require_writable(*path);
  }
  const std::optional<double> seconds = read_seconds(arguments, "time");
  const std::vector<Shape> measured_shapes =
      arguments.has("measure") ? shapes_to_measure(results, figures) : std::vector<Shape>();

  TerminalProgress progress;
  Settings settings;
  if (!results.profile && !figures.cores) {
    settings = read_settings(arguments, measured_shapes);
    settings.budget_seconds = seconds.value_or(settings.budget_seconds);
    results.profile = profile_of_device(settings, progress);
  }
  for (ExplainedCase& explained : results.cases) explain_case(explained, results.profile, figures);
  const auto save = [&] {
    if (const auto path = arguments.get("csv")) write_file(*path, {explanation_csv(results)});
    if (const auto path = arguments.get("html")) write_file(*path, {roofline_page(results)});
  };
  bool passed = true;
  for (size_t i = 0; i < measured_shapes.size(); i++) {
    if (i > 0) save();  // so that an interrupted run keeps what it measured
    progress.set_prefix(formatted("[{}/{}] ", i + 1, measured_shapes.size()));
    measure_case(results.cases[i], kernels_to_draw(arguments), settings, progress);
    for (const auto& [name, outcome] : results.cases[i].measured) passed = passed && outcome.ok();
  }
  progress.clear();
  print(arguments.has("json") ? explanation_json(results) : format_explanation(results));
  save();
  return passed ? kExitDone : kExitKernelFailed;
}

}  // namespace sgemm
