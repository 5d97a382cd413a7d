#include "base/embedded.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "comparing.h"
#include "harness/compare/bench_shards.h"
#include "harness/compare/versions.h"
#include "harness/input/decode.h"
#include "harness/input/shapes_file.h"
#include "options.h"
#include "probe/profiling.h"
#include "report/json_report.h"
#include "report/terminal_progress.h"
#include "report/text_report.h"

namespace sgemm {
namespace {

std::vector<Option> bench_options() {
  const std::vector<Option> options = comparing_options(
      {{"", "shapes", "FILE.csv",
        "The shapes, with columns m, n, k, and optionally name, batch, transpose_a and transpose_b "
        "(default: 16 built-in shapes)"},
       {"Cluster", "out", "DIR", "The folder for the shards' results (default: bench-results)"}});
  return all_options({options, cluster_options()});
}

std::vector<NamedShape> read_shapes(const Arguments& arguments) {
  require_only_options(arguments, "bench", "give a file of shapes with --shapes");
  if (const auto path = arguments.get("shapes")) return parse_shapes(read_text_file(*path), *path);
  return parse_shapes(embedded_file("data/shapes.csv"), "data/shapes.csv");
}

Workload workload_of(const NamedShape& named, const Arguments& arguments) {
  Workload workload = read_workload(arguments);
  workload.shape = named.shape;
  for (const Matrix matrix : {kA, kB}) {
    const std::optional<bool> said = named.transposed[matrix];
    if (workload.transposed[matrix] && said == false) {
      throw InputError(
          formatted("--transpose-{0} is given, but the shape {1} has 'no' in the column "
                    "transpose_{0}; leave one of them out",
                    "ab"[matrix], quote(named.name)));
    }
    workload.transposed[matrix] = said.value_or(workload.transposed[matrix]);
  }
  return workload;
}

BenchShards read_shards(const Arguments& arguments, Sharding& sharding,
                        const std::vector<Candidate>& candidates,
                        const std::vector<Workload>& workloads, Progress& progress) {
  Words options;
  for (const char* name :
       {"untuned", "cache", "time", "end-to-end", "data", "seed", "timeout", "memory"})
    options.push_back(arguments.get(name).value_or(""));
  if (arguments.has("out") && !sharding.is_spread())
    throw InputError(
        "bench takes --out only with --slurm or --shard; to save the results, use --csv FILE");
  return {sharding,   sharding.is_spread() ? read_folder(arguments, "bench-results") : "",
          candidates, workloads,
          options,    progress};
}

}  // namespace

int bench_command(const Words& words, const Shards* merged) {
  const Arguments arguments(
      "bench [options]\n\nRuns fast, split and auto, or the kernels that --kernel names, on each "
      "shape of a file.",
      bench_options(), words);
  if (arguments.shows_help()) return kExitDone;
  Sharding sharding = read_sharding("bench", arguments, merged);
  const std::vector<NamedShape> shapes = read_shapes(arguments);
  std::vector<Workload> workloads;
  workloads.reserve(shapes.size());
  for (const NamedShape& named : shapes) workloads.push_back(workload_of(named, arguments));
  KernelChoice choice = read_kernel_choice(arguments);
  if (choice.kernels.empty()) choice.kernels = {"fast", "split", "auto"};
  TerminalProgress progress;
  const std::vector<Candidate> candidates = choose_versions(choice, progress);
  require_separate_outputs(arguments, candidates);
  BenchShards shards = read_shards(arguments, sharding, candidates, workloads, progress);
  Results results = read_conditions(arguments, workloads.front());

  const auto add = [&](size_t i, const std::vector<Outcome>& outcomes) {
    results.shapes.push_back({shapes[i].name, outcomes, workloads[i].transposed});
  };
  const auto print_results = [&] {
    progress.clear();
    print(arguments.has("json")    ? results_json(results, false)
          : results.shapes.empty() ? "This shard has no shape to run.\n"
                                   : format_bench(results));
  };
  if (sharding.gathers()) {
    for (const std::vector<Outcome>& outcomes : shards.gather())
      add(results.shapes.size(), outcomes);
    results.settings.device = shards.device();
    results.profile = stored_profile(shards.device(), progress);
    results.only_reported = EntryRows(candidates).extra_names();
    // The peers follow the baseline.
    const std::vector<Outcome>& first = results.shapes[0].outcomes;
    for (size_t i = std::ranges::find(first, kBaselineName, &Outcome::kernel) - first.begin() + 1;
         i < first.size(); i++)
      results.peers.push_back(first[i].kernel);
    save_results(arguments, results);
  } else {
    const auto comparer = open_comparer(arguments, candidates, workloads, false, results, progress);
    const Shard shard = sharding.shard().value_or(Shard{});
    if (sharding.shard() && comparer->in_panels())
      throw InputError(
          "a shard of bench runs whole products on one device; leave --memory and the other "
          "devices out");
    if (sharding.shard()) shards.begin(results.settings.device);
    try {
      for (size_t i = 0; i < shapes.size(); i++) {
        if (!shard.owns(i)) continue;
        progress.set_prefix(
            formatted("[{}/{}] ", results.shapes.size() + 1, shard.share_of(std::ssize(shapes))));
        add(i, sharding.shard() ? shards.run_once(*comparer, workloads[i])
                                : comparer->run(workloads[i]));
        // So that an interrupted run keeps its finished shapes.
        if (!sharding.shard()) save_results(arguments, results);
      }
    } catch (const MachineError&) {
      if (!results.shapes.empty()) print_results();
      throw;
    }
    if (sharding.shard()) sharding.finish_shard(false);
  }
  print_results();
  return results.passed() || sharding.shard() ? kExitDone : kExitKernelFailed;
}

}  // namespace sgemm
