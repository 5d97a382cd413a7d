#include "harness/compare/panel_comparison.h"

#include <algorithm>

#include "base/clock.h"
#include "base/format.h"
#include "base/statistics.h"
#include "base/strings.h"
#include "harness/trial/candidates.h"
#include "harness/trial/reference_solver.h"
#include "harness/verify/poison.h"

namespace sgemm {
namespace {

class SpreadComparison {
 public:
  SpreadComparison(const std::vector<Candidate>& candidates, const Workload& workload,
                   const Settings& settings, const DeviceGroup& spread, Progress& progress)
      : candidates_(candidates),
        workload_(workload),
        settings_(settings),
        spread_(spread),
        progress_(progress) {
    for (const Candidate& candidate : candidates) {
      teams_.emplace_back(candidate, settings, spread);
      outcomes_.push_back({.kernel = candidate.name, .shape = workload.shape});
    }
  }

  std::vector<Outcome> run(const Comparison::ResultSink& sink) {
    for_each_row("building", [&](size_t row) { prepare(row); });
    check_all({workload_.shape, DataKind::integers, workload_.seed}, true);
    if (workload_.data != DataKind::uniform)
      check_all({workload_.shape, DataKind::uniform, workload_.seed}, false);
    const Operands operands(workload_, GuardedEnd::start);
    const Judge judge = make_judge(operands, workload_.data);
    for_each_row("timing", [&](size_t row) { time(row, operands, judge, sink); });
    return outcomes_;
  }

 private:
  // Of those that are still ok.
  void for_each_row(std::string_view activity, const std::function<void(size_t)>& work) {
    for (size_t row = 0; row < teams_.size(); row++) {
      if (outcomes_[row].status != Status::ok) continue;
      progress_.step(
          formatted("{} on {}: {}", candidates_[row].name, to_string(workload_.shape), activity));
      attempt(row, [&] { work(row); });
    }
  }

  void attempt(size_t row, const std::function<void()>& work) {
    for (const auto& step : {work, std::function<void()>([&] { teams_[row].unload(); })}) {
      try {
        step();
      } catch (const KernelFault& fault) {
        if (outcomes_[row].status != Status::ok) continue;
        outcomes_[row].status = fault.status();
        outcomes_[row].message = fault.what();
        outcomes_[row].timing.reset();
      }
    }
  }

  // On a small product, which also compiles what is compiled at first use.
  void prepare(size_t row) {
    constexpr double kWorthSayingSeconds = 10;
    const Shape small = shrink(workload_.shape, 512);
    if (!candidates_[row].built_in) require_safe(row);
    teams_[row].begin(workload_.shape, progress_, outcomes_[row]);
    const Operands operands({small}, GuardedEnd::start);
    teams_[row].run(operands, true);
    const MultiDeviceExecutor::Pass pass = teams_[row].run(operands, true);
    teams_[row].learn_speeds(pass);
    teams_[row].unload();
    const double seconds = pass.ms / 1e3 * workload_.shape.flops() / small.flops();
    if (candidates_[row].engine == Engine::file && settings_.device.kind == DeviceKind::cpu &&
        seconds >= kWorthSayingSeconds)
      progress_.announce(
          formatted("{} may take roughly {} for one call; --kernel chooses the rows to run",
                    candidates_[row].name, format_seconds(seconds)));
  }

  // Panels have no guard pages or red zones.
  void require_safe(size_t row) {
    Settings alone = settings_;
    alone.end_to_end.reset();
    alone.calls = 1;
    const Outcome outcome = Comparison({candidates_[row], baseline_candidate()}, alone, progress_)
                                .run({shrink(workload_.shape, 256)})[0];
    outcomes_[row].notes = outcome.notes;
    if (outcome.status != Status::ok)
      throw KernelFault(
          plain_cause(outcome.status),
          formatted("on {} and one device: {}", to_string(outcome.shape), outcome.message));
  }

  Judge make_judge(const Operands& operands, DataKind data) {
    const size_t row =
        std::ranges::find(candidates_, Engine::clblast, &Candidate::engine) - candidates_.begin();
    progress_.step("computing the expected result");
    if (outcomes_[row].status == Status::ok)
      attempt(row, [&] { teams_[row].learn_speeds(teams_[row].run(operands, true)); });
    if (outcomes_[row].status != Status::ok) return judge_on_host(operands, data);
    return {operands.inputs(), data, {operands.c().begin(), operands.c().end()}};
  }

  void require_right(size_t row, const Operands& operands, const Judge& judge, bool finite_poison) {
    const Verdict verdict = judge.judge(operands.c(), poison_value(finite_poison));
    outcomes_[row].error = verdict.error;
    if (!verdict.flaw.empty())
      throw KernelFault(Cause::wrong_result, formatted("on {} in panels, {}",
                                                       describe(judge.data_kind()), verdict.flaw));
  }

  void check_all(const Workload& workload, bool finite_poison) {
    const Operands operands(workload, GuardedEnd::start);
    const Judge judge = make_judge(operands, workload.data);
    for_each_row("checking", [&](size_t row) {
      teams_[row].learn_speeds(teams_[row].run(operands, finite_poison));
      require_right(row, operands, judge, finite_poison);
    });
  }

  // The first calls make the buffers and settle the shares, which then stay as they are.
  void time(size_t row, const Operands& operands, const Judge& judge,
            const Comparison::ResultSink& sink) {
    MultiDeviceExecutor& team = teams_[row];
    team.settle(operands, settings_.budget_seconds, outcomes_[row]);
    team.run(operands, false);
    if (sink) sink(candidates_[row], operands.c());
    note_first_values(operands, outcomes_[row]);

    Series series;
    std::vector<MultiDeviceExecutor::Pass> passes;
    while (settings_.calls > 0
               ? series.size() < settings_.calls
               : series.empty() ||
                     (!series.stable() && series.seconds_spent() < settings_.budget_seconds)) {
      const double ms = passes.emplace_back(team.run(operands, false)).ms;
      const HostClock checking;
      require_right(row, operands, judge, false);
      series.add_turn({{ms, ms}}, ms / 1e3 + checking.seconds());
    }
    Outcome& outcome = outcomes_[row];
    outcome.timing = series.timing();
    outcome.route = passes.back().route;
    outcome.shares = passes.back().shares;
    for (size_t i = 0; i < outcome.shares.size(); i++) {
      std::vector<double> times;
      std::ranges::transform(
          passes, std::back_inserter(times),
          [&](const MultiDeviceExecutor::Pass& pass) { return pass.shares[i].ms; });
      outcome.shares[i].ms = median(times);
    }
  }

  const std::vector<Candidate>& candidates_;
  const Workload& workload_;
  const Settings& settings_;
  const DeviceGroup& spread_;
  Progress& progress_;
  std::deque<MultiDeviceExecutor> teams_;
  std::vector<Outcome> outcomes_;
};

}  // namespace

std::vector<Outcome> compare_spread(const std::vector<Candidate>& candidates,
                                    const Workload& workload, const Settings& settings,
                                    const DeviceGroup& spread, Progress& progress,
                                    const Comparison::ResultSink& sink) {
  return SpreadComparison(candidates, workload, settings, spread, progress).run(sink);
}

}  // namespace sgemm
