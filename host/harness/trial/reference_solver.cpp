#include "harness/trial/reference_solver.h"

#include <tuple>
#include <utility>

#include "harness/trial/candidates.h"
#include "harness/trial/kernel_executor.h"

namespace sgemm {
namespace {

Settings unconfined(Settings settings) {
  settings.sandbox.reset();
  return settings;
}

}  // namespace

ReferenceSolver::ReferenceSolver(Settings settings, std::optional<Tolerance> tolerance)
    : own_clblast_(
          std::make_unique<KernelExecutor>(baseline_candidate(), unconfined(std::move(settings)))),
      own_state_{own_clblast_.get()},
      clblast_(own_state_),
      progress_(no_progress()),
      tolerance_(tolerance) {}

std::vector<float> ReferenceSolver::solve(const Workload& workload, const Operands& operands) {
  constexpr double kMostFlopsOnHost = 1e9;  // below it, CLBlast takes longer to start
  const Shape& shape = workload.shape;
  std::vector<float> expected(shape.elements(kC));
  if (own_clblast_ ? shape.flops() > kMostFlopsOnHost : clblast_.outcome.ok()) {
    progress_.step("computing the expected result on " + to_string(shape));
    Executor& clblast = *clblast_.executor;
    const Outcome solved = after_step({}, [&] {
      std::ranges::copy(clblast.execute(clblast.trial(workload), operands, {}).c, expected.begin());
      clblast.release(false);
    });
    operands.wipe_c();
    if (solved.ok()) return expected;
    clblast_.outcome = failed(clblast_.outcome, solved.cause, solved.message);
  }
  progress_.step("computing the expected result in FP64, as CLBlast has failed");
  multiply_on_host(operands.inputs(), expected);
  return expected;
}

const TestCase& ReferenceSolver::test_case(const Workload& workload, GuardedEnd guarded_end) {
  const auto fields = [](const Workload& of) {
    return std::tie(of.shape, of.data, of.seed, of.transposed);
  };
  if (latest_ && latest_->judge && fields(workload) == fields(workload_) &&
      latest_->operands.guarded_end() == guarded_end)
    return *latest_;
  workload_ = workload;
  const Operands& operands = latest_.emplace(workload, guarded_end).operands;
  latest_->judge.emplace(operands.inputs(), workload.data, solve(workload, operands), tolerance_);
  return *latest_;
}

}  // namespace sgemm
