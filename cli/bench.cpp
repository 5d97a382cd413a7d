#include "cluster/stored_outcomes.h"
#include "comparing.h"
#include "core/digest.h"
#include "core/embedded.h"
#include "core/error.h"
#include "core/files.h"
#include "core/format.h"
#include "core/strings.h"
#include "io/shapes_file.h"
#include "io/text.h"
#include "options.h"
#include "report/json_report.h"
#include "report/terminal_progress.h"
#include "report/text_report.h"
#include "sharding.h"
#include "trial/device_probe.h"
#include "trial/device_queue.h"

namespace sgemm {
namespace {

std::vector<Option> bench_options() {
  std::vector<Option> options = comparing_options(
      {{"", "shapes", "FILE.csv",
        "Columns m, n, k, and optionally name and batch (default: 16 built in)"},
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

class Benchmark {
 public:
  Benchmark(const Arguments& arguments, const Shards* merged)
      : arguments_(arguments),
        sharding_("bench", arguments, merged),
        named_shapes_(read_shapes(arguments)),
        workload_(read_workload(arguments)) {
    if (arguments.has("out") && !sharding_.is_spread())
      throw InputError("bench takes --out with --slurm or --shard; --csv FILE saves its results");
    std::ranges::transform(named_shapes_, std::back_inserter(shapes_), &NamedShape::shape);
    Lineup lineup = read_lineup(arguments);
    if (lineup.kernels.empty()) lineup.kernels = {"fast", "split"};
    contenders_ = choose_contenders(lineup, progress_);
    if (sharding_.is_spread()) out_ = read_folder(arguments, "bench-results");
    results_ = read_conditions(arguments, workload_);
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
    for (const Contender& contender : contenders_)
      sources.insert(sources.end(),
                     {contender.name, compiled_text(contender), format_manifest(contender.manifest),
                      format_defines(contender.defines)});
    Words shapes;
    for (const Shape& shape : shapes_) shapes.push_back(to_string(shape));
    Words options;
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

  std::string record_name(const Shape& shape) const {
    const DeviceInfo& device = results_.settings.device;
    Identity parts = identity();
    return digest({parts["source"], parts["set of options"], to_string(shape), device.name,
                   device.driver, std::to_string(device.compute_units)}) +
           ".json";
  }

  void measure() {
    Comparer comparer(arguments_, contenders_, shapes_, false, results_, progress_);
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
        progress_.set_prefix(
            formatted("[{}/{}] ", results_.shapes.size() + 1, shard.share_of(std::ssize(shapes_))));
        workload_.shape = shapes_[i];
        results_.shapes.push_back({named_shapes_[i].name, own.empty() ? comparer.run(workload_)
                                                                      : run_once(comparer, own)});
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
  std::vector<Outcome> run_once(Comparer& comparer, const std::filesystem::path& records) {
    const std::string name = record_name(workload_.shape);
    auto outcomes = load_outcomes(records / name);
    if (!outcomes) outcomes = load_outcomes(out_ / "records" / name);
    if (!outcomes)
      DeviceQueue(results_.settings.device, progress_).take_turn([&] {
        outcomes = comparer.run(workload_);
      });
    for (const Outcome& outcome : *outcomes) {
      if (tells_of_outside_kill(outcome.message))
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
        {.tasks = sharding_.tasks_for(std::ssize(shapes_)), .identity = identity()});
    gather_all(notes);
    results_.settings.device = notes[0].device;
    results_.profile = stored_profile(notes[0].device, progress_);
    for (const NamedShape& named : named_shapes_) {
      const auto outcomes = load_outcomes(out_ / "records" / record_name(named.shape));
      if (!outcomes ||
          (!results_.shapes.empty() && outcomes->size() != results_.shapes[0].outcomes.size()))
        throw InputError(
            formatted("the result of {} is damaged, or has other rows than the rest; remove {}, "
                      "and run the shards again",
                      quote(named.name), quote(out_.string())));
      results_.shapes.push_back({named.name, *outcomes});
    }
    // The peers follow the baseline.
    const std::vector<Outcome>& rows = results_.shapes[0].outcomes;
    const size_t baseline =
        std::ranges::find(contenders_, Engine::clblast, &Contender::engine) - contenders_.begin();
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
  std::vector<Shape> shapes_;
  Workload workload_;
  TerminalProgress progress_;
  std::vector<Contender> contenders_;
  std::filesystem::path out_;
  Results results_;
};

}  // namespace

int bench_command(const Words& words, const Shards* merged) {
  const Arguments arguments(
      "bench [options]    (fast and split are run, unless --kernel names others)", bench_options(),
      words);
  return arguments.shows_help() ? kExitDone : Benchmark(arguments, merged).run();
}

}  // namespace sgemm
