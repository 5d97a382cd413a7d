#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "harness/races/race_check.h"
#include "harness/trial/kernel_executor.h"
#include "harness/trial/reference_solver.h"

namespace sgemm {

// Gets each candidate's C for the workload's own data, right or wrong.
using ResultSink = std::function<void(const Candidate&, std::span<const float>)>;

// Gives the sink the C that the operands hold, and returns its first values.
FirstValues report_result(const Candidate& candidate, const Operands& operands,
                          const ResultSink& sink);

// Checks and times candidates side by side. Workers are kept from one workload to the next.
class Comparison {
 public:
  // One of the candidates must be CLBlast, and the first such as it is shipped.
  Comparison(const std::vector<Candidate>& candidates, Settings settings, Progress& progress);

  // An outcome for each candidate, in their order.
  std::vector<Outcome> run(const Workload& workload, const ResultSink& sink = nullptr);

 private:
  struct Entry : TrialState {
    Entry(const Candidate& candidate, const Settings& settings) : kernel(candidate, settings) {}
    bool is_slow() const;

    KernelExecutor kernel;
    double seconds = 0;  // of one call on the full shape, as far as it is known
    std::optional<RaceCheck> races;
    bool loops_end = false;  // as far as is known
  };

  void warm_up(const Workload& workload);
  void check_all(const Shape& full, DataKind data);
  void find_mistake(Entry& entry);
  void check_own_data(Entry& entry, const ResultSink& sink);
  void check_file(Entry& entry);
  void report_step(const Entry& entry, const Shape& shape, std::string_view activity);

  Settings settings_;
  Progress& progress_;
  std::deque<Entry> entries_;
  std::optional<ReferenceSolver> solver_;
};

}  // namespace sgemm
