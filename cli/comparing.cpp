#include "comparing.h"

#include "core/error.h"
#include "core/files.h"
#include "core/strings.h"
#include "options.h"
#include "report/csv_report.h"
#include "trial/device_probe.h"
#include "trial/transfer_study.h"

namespace sgemm {

std::vector<Option> comparing_options(const std::vector<Option>& own) {
  std::vector<Option> options = {
      {"", "kernel", "NAME|FILE",
       "naive, tiled32, reg64x32, fast, split or a .cl file; repeatable"},
      {"", "peer", "NAME", "Add a row for openblas or cublas; repeat for both"},
      {"", "untuned", "", "Use no stored or shipped tuning"},
      {"", "csv", "FILE", "Also write the results as CSV"},
      {"Timing", "cache", "STATE", "warm (default), or flushed before each call"},
      {"Timing", "time", "SECONDS", "The most time to spend repeating each row (default: 1.5)"},
      {"Timing", "end-to-end", "WAY",
       "Time the transfers too, in a way of sgemm transfer (default: pageable)", "pageable"},
      {"Data", "data", "KIND", "uniform (default), positive, wide or integers"},
      {"Data", "seed", "S", "The seed of the inputs (default: 1)"}};
  for (Option& option : kernel_options()) options.push_back(std::move(option));
  options.insert(options.end(), own.begin(), own.end());
  return options;
}

Lineup read_lineup(const Arguments& arguments) {
  std::vector<std::string> peers;
  for (const std::string& peer : arguments.all("peer")) peers.push_back(lowercase(peer));
  return {arguments.all("kernel"), peers, read_defines(arguments), read_launch(arguments)};
}

Workload read_workload(const Arguments& arguments) {
  return {.data = parse_data_kind(arguments.get("data").value_or("uniform")),
          .seed = read_seed(arguments)};
}

Results prepare_results(const Arguments& arguments, const Workload& workload,
                        const std::vector<Shape>& shapes, Progress& progress) {
  const std::optional<double> seconds = read_seconds(arguments, "time");
  const std::string cache = arguments.get("cache").value_or("warm");
  if (cache != "warm" && cache != "flushed")
    throw InputError("--cache must be warm or flushed, not " + quote(cache));
  if (const auto csv = arguments.get("csv")) require_writable(*csv);
  std::optional<Way> way;
  if (const auto name = arguments.get("end-to-end")) way = parse_way(*name);
  if (way && cache == "flushed")
    throw InputError("--end-to-end brings the data afresh to each call; leave --cache flushed out");

  Results results{read_settings(arguments, shapes), workload.data, workload.seed};
  results.settings.budget_seconds = seconds.value_or(results.settings.budget_seconds);
  results.settings.flush_caches = cache == "flushed";
  results.settings.end_to_end = way;
  if (way) require_way(results.settings, *way);
  results.profile = stored_profile(results.settings.device, progress);
  return results;
}

TunedComparison prepare_comparison(const Arguments& arguments, std::vector<Contender> contenders,
                                   const std::vector<Shape>& shapes, Results& results,
                                   Progress& progress) {
  std::optional<TuningStore> store;
  if (!arguments.has("untuned")) {
    store = open_tunings(progress);
    add_tuned_baseline(contenders, *store, results.settings.device, shapes);
  }
  for (const Contender& contender : contenders) {
    if (contender.is_yardstick() && contender.name != kBaselineName)
      results.peers.push_back(contender.name);
  }
  return {std::move(contenders), results.settings, std::move(store), progress};
}

void save_results(const Arguments& arguments, const Results& results) {
  if (const auto csv = arguments.get("csv")) write_file(*csv, {results_csv(results)});
}

}  // namespace sgemm
