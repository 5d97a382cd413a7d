#include "base/digest.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "comparing.h"
#include "harness/cluster/stored_outcomes.h"
#include "harness/input/decode.h"
#include "harness/input/shapes_file.h"
#include "harness/trial/device_queue.h"
#include "options.h"
#include "probe/profiling.h"
#include "report/json_report.h"
#include "report/terminal_progress.h"
#include "report/text_report.h"
#include "sharding.h"

namespace sgemm {
namespace {

std::vector<Option> bench_options() {
  std::vector<Option> options = comparing_options(
      {{"", "shapes", "FILE.csv",
        "Columns m, n, k, and optionally name, batch, transpose_a and transpose_b (default: 16 "
        "built in)"},
       {"Cluster", "out", "DIR", "The folder for the shards' results (default: bench-results)"}});
  std::ranges::move(cluster_options(), std::back_inserter(options));
  return options;
}

std::vector<NamedShape> read_shapes(const Arguments& arguments) {
  if (!arguments.positional().empty())
    throw InputError(formatted("bench does not take {}; give a file of shapes with --shapes",
                               quote(arguments.positional()[0])));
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
          formatted("--transpose-{0} is given, but the shape {1} has no under transpose_{0}; leave "
                    "one of them out",
                    "ab"[matrix], quote(named.name)));
    }
    workload.transposed[matrix] = said.value_or(workload.transposed[matrix]);
  }
  return workload;
}

// As it goes into the names of shards' records.
std::string key_of(const Workload& workload) {
  return to_string(workload.shape) + (workload.transposed[kA] ? " A'" : "") +
         (workload.transposed[kB] ? " B'" : "");
}

class Benchmark {
 public:
  Benchmark(const Arguments& arguments, const Shards* merged)
      : arguments_(arguments),
        sharding_("bench", arguments, merged),
        named_shapes_(read_shapes(arguments)) {
    if (arguments.has("out") && !sharding_.is_spread())
      throw InputError("bench takes --out with --slurm or --shard; --csv FILE saves its results");
    for (const NamedShape& named : named_shapes_)
      workloads_.push_back(workload_of(named, arguments));
    KernelChoice choice = read_kernel_choice(arguments);
    if (choice.kernels.empty()) choice.kernels = {"fast", "split", "auto"};
    candidates_ = choose_candidates(choice, progress_);
    require_separate_outputs(arguments, candidates_);
    if (sharding_.is_spread()) out_ = read_folder(arguments, "bench-results");
    results_ = read_conditions(arguments, workloads_.front());
  }

  int run() {
    if (sharding_.gathers()) {
      gather();
    } else {
      measure();
    }
    if (sharding_.shard()) sharding_.finish_shard(false);
    print_results();
    return results_.passed() || sharding_.shard() ? kExitDone : kExitKernelFailed;
  }

 private:
  Identity identity() const {
    Words sources;
    for (const Candidate& candidate : candidates_)
      sources.insert(sources.end(),
                     {candidate.name, compiled_text(candidate), format_manifest(candidate.manifest),
                      format_defines(candidate.defines)});
    Words shapes;
    for (const Workload& workload : workloads_) shapes.push_back(key_of(workload));
    Words options = {std::to_string(kCheckerVersion)};
    for (const char* name :
         {"untuned", "cache", "time", "end-to-end", "data", "seed", "timeout", "memory"})
      options.push_back(arguments_.get(name).value_or(""));
    return {{"source", digest(sources)},
            {"list of shapes", digest(shapes)},
            {"set of options", digest(options)}};
  }

  static std::string format_defines(const Defines& defines) {
    std::string text;
    for (const auto& [name, value] : defines) text += formatted("{}={}\n", name, value);
    return text;
  }

  std::string record_name(const Workload& workload) const {
    const DeviceInfo& device = results_.settings.device;
    Identity parts = identity();
    return digest({parts["source"], parts["set of options"], key_of(workload), device.name,
                   device.driver, std::to_string(device.compute_units)}) +
           ".json";
  }

  void measure() {
    Comparer comparer(arguments_, candidates_, workloads_, false, results_, progress_);
    const Shard shard = sharding_.shard().value_or(Shard{});
    if (sharding_.shard() && !results_.devices.empty())
      throw InputError(
          "a shard of bench runs whole products on one device; leave --memory and the other "
          "devices out");
    const std::filesystem::path own =
        sharding_.shard()
            ? sharding_.begin_shard(out_, identity(), results_.settings.device) / "records"
            : "";
    try {
      for (size_t i = 0; i < named_shapes_.size(); i++) {
        if (!shard.owns(i)) continue;
        progress_.set_prefix(formatted("[{}/{}] ", results_.shapes.size() + 1,
                                       shard.share_of(std::ssize(workloads_))));
        const Workload& workload = workloads_[i];
        results_.shapes.push_back(
            {named_shapes_[i].name,
             own.empty() ? comparer.run(workload) : run_once(comparer, workload, own),
             workload.transposed});
        if (own.empty())
          save_results(arguments_,
                       results_);  // so that an interrupted run keeps its finished shapes
      }
    } catch (const MachineError&) {
      if (!results_.shapes.empty()) print_results();
      throw;
    }
  }

  // Shards that share a device take turns.
  std::vector<Outcome> run_once(Comparer& comparer, const Workload& workload,
                                const std::filesystem::path& records) {
    const std::string name = record_name(workload);
    auto outcomes = load_outcomes(records / name);
    if (!outcomes) outcomes = load_outcomes(out_ / "records" / name);
    if (!outcomes)
      DeviceQueue(results_.settings.device, progress_).take_turn([&] {
        outcomes = comparer.run(workload);
      });
    for (const Outcome& outcome : *outcomes) {
      if (contains(outcome.message, "was killed by SIGKILL"))
        throw MachineError(formatted("{}: {}", outcome.kernel, outcome.message));
    }
    create_folder(records);
    save_outcomes(records / name, *outcomes);
    return *outcomes;
  }

  void gather() {
    const auto gather_all = [&](const Shards& notes) {
      for (const auto& folder : shard_folders(out_, notes))
        gather_records(folder / "records", out_ / "records");
    };
    sharding_.rejoin(out_, progress_);
    if (sharding_.on_slurm()) gather_all({});
    const Shards notes = sharding_.gather(
        {.tasks = sharding_.tasks_for(std::ssize(workloads_)), .identity = identity()});
    gather_all(notes);
    results_.settings.device = notes[0].device;
    results_.profile = stored_profile(notes[0].device, progress_);
    for (size_t i = 0; i < workloads_.size(); i++) {
      const NamedShape& named = named_shapes_[i];
      const auto outcomes = load_outcomes(out_ / "records" / record_name(workloads_[i]));
      if (!outcomes ||
          (!results_.shapes.empty() && outcomes->size() != results_.shapes[0].outcomes.size()))
        throw InputError(
            formatted("the result of {} is damaged, or has other rows than the rest; remove {}, "
                      "and run the shards again",
                      quote(named.name), quote(out_.string())));
      results_.shapes.push_back({named.name, *outcomes, workloads_[i].transposed});
    }
    // The peers follow the baseline.
    const std::vector<Outcome>& rows = results_.shapes[0].outcomes;
    const size_t baseline =
        std::ranges::find(candidates_, Engine::clblast, &Candidate::engine) - candidates_.begin();
    for (size_t i = baseline + 1; i < rows.size(); i++) results_.peers.push_back(rows[i].kernel);
    save_results(arguments_, results_);
  }

  void print_results() {
    progress_.clear();
    print(arguments_.has("json")    ? results_json(results_, false)
          : results_.shapes.empty() ? "This shard has no shape.\n"
                                    : format_bench(results_));
  }

  const Arguments& arguments_;
  Sharding sharding_;
  std::vector<NamedShape> named_shapes_;
  std::vector<Workload> workloads_;
  TerminalProgress progress_;
  std::vector<Candidate> candidates_;
  std::filesystem::path out_;
  Results results_;
};

}  // namespace

int bench_command(const Words& words, const Shards* merged) {
  const Arguments arguments(
      "bench [options]    (fast, split and auto are run, unless --kernel names others)",
      bench_options(), words);
  return arguments.shows_help() ? kExitDone : Benchmark(arguments, merged).run();
}

}  // namespace sgemm
