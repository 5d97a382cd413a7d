
#include "comparing.h"
#include "core/embedded.h"
#include "core/error.h"
#include "core/format.h"
#include "core/strings.h"
#include "io/shapes_file.h"
#include "io/text.h"
#include "report/json_report.h"
#include "report/terminal_progress.h"
#include "report/text_report.h"

namespace sgemm {
namespace {

std::vector<NamedShape> read_shapes(const Arguments& arguments) {
  if (!arguments.positional().empty()) {
    throw InputError(formatted("bench does not take {}; give a file of shapes with --shapes",
                               quote(arguments.positional()[0])));
  }
  if (const auto path = arguments.get("shapes")) return parse_shapes(read_text_file(*path), *path);
  return parse_shapes(embedded_file("data/shapes.csv"), "data/shapes.csv");
}

}  // namespace

int bench_command(const Words& words) {
  const Arguments arguments(
      "bench [options]    (fast and split are run, unless --kernel names others)",
      comparing_options(
          {{"", "shapes", "FILE.csv",
            "Columns m, n, k, and optionally name and batch (default: 16 built in)"}}),
      words);
  if (arguments.shows_help()) return kExitDone;
  const std::vector<NamedShape> named_shapes = read_shapes(arguments);
  std::vector<Shape> shapes;
  shapes.reserve(named_shapes.size());
  for (const NamedShape& named : named_shapes) shapes.push_back(named.shape);
  Workload workload = read_workload(arguments);

  TerminalProgress progress;
  Lineup lineup = read_lineup(arguments);
  if (lineup.kernels.empty()) lineup.kernels = {"fast", "split"};
  const std::vector<Contender> contenders = choose_contenders(lineup, progress);
  Results results = prepare_results(arguments, workload, shapes, progress);

  TunedComparison comparison = prepare_comparison(arguments, contenders, shapes, results, progress);
  const auto print_results = [&] {
    progress.clear();
    print(arguments.has("json") ? results_json(results, false) : format_bench(results));
  };
  try {
    for (const NamedShape& named : named_shapes) {
      progress.set_prefix(formatted("[{}/{}] ", results.shapes.size() + 1, shapes.size()));
      workload.shape = named.shape;
      results.shapes.push_back({named.name, comparison.run(workload)});
      save_results(arguments, results);  // so that an interrupted run keeps its finished shapes
    }
  } catch (const MachineError&) {
    if (!results.shapes.empty()) print_results();
    throw;
  }
  print_results();
  return results.passed() ? kExitDone : kExitKernelFailed;
}

}  // namespace sgemm
