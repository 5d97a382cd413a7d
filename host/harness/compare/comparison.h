#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "base/progress.h"
#include "harness/trial/kernel_executor.h"

namespace sgemm {

// To under two units. It keeps the remainders, so that a ragged size stays ragged and a multiple a
// multiple.
Shape shrink(const Shape& shape, int64_t unit);

// For --print.
void note_first_values(const Operands& operands, Outcome& outcome);

// Checks and times candidates side by side. Workers are kept from one workload to the next.
class Comparison {
 public:
  // Gets each row's C for the workload's own data, right or wrong.
  using ResultSink = std::function<void(const Candidate&, std::span<const float>)>;

  // One of the candidates must be CLBlast, and the first such as it is shipped.
  Comparison(const std::vector<Candidate>& candidates, Settings settings, Progress& progress);

  // An outcome for each candidate, in their order.
  std::vector<Outcome> run(const Workload& workload, const ResultSink& sink = nullptr);

 private:
  using Rows = std::vector<Row*>;

  void warm_up(const Workload& workload);
  void check_all(const Workload& workload, DataKind data);
  void try_tile_multiples(const Workload& workload);
  void check(const Rows& rows, const Workload& workload);
  bool check_pass(const Rows& rows, const Workload& workload, GuardedEnd guarded_end);
  void time_all(const Workload& workload, const ResultSink& sink);
  void check_file(Row& row);
  void take_turns(const Operands& operands, const Judge& judge);
  void end_turn(Row& row, const Shape& shape) const;
  Judge make_judge(const Operands& operands, DataKind data);
  void report_step(const Row& row, const Shape& shape, std::string_view activity);
  Rows rows_where(const std::function<bool(const Row&)>& holds);

  Settings settings_;
  Progress& progress_;
  std::deque<Row> rows_;
};

}  // namespace sgemm
