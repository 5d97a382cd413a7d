#include "harness/trial/reference_solver.h"

#include "base/format.h"

namespace sgemm {

Judge judge_by(Row& baseline, const Operands& operands, DataKind data, Progress& progress) {
  progress.step(formatted("{} on {}: computing the expected result", baseline.candidate().name,
                          to_string(operands.shape())));
  if (!baseline.ok() || !baseline.run(operands, {.finite_poison = true})) {
    progress.step("computing the expected result in FP64, as CLBlast has failed");
    return judge_on_host(operands, data);
  }
  std::vector<float> expected(operands.c().begin(), operands.c().end());
  baseline.unload();
  operands.wipe_c();
  return {operands.inputs(), data, std::move(expected)};
}

Judge judge_on_host(const Operands& operands, DataKind data) {
  std::vector<float> expected(operands.c().size());
  multiply_on_host(operands.inputs(), expected);
  return {operands.inputs(), data, std::move(expected)};
}

}  // namespace sgemm
