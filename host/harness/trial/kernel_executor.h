#pragma once

#include <map>
#include <optional>

#include "harness/trial/executor.h"
#include "harness/trial/limits.h"
#include "harness/trial/planner.h"
#include "harness/trial/runner.h"

namespace sgemm {

// Runs a .cl file, a library or a trace of launches in a worker on one device.
class KernelExecutor : public Executor {
 public:
  KernelExecutor(Candidate candidate, Settings settings);

  const Settings& settings() const { return settings_; }
  const Planner& planner() const { return planner_; }
  Runner& runner() { return runner_; }

  // Builds the kernel.
  const std::vector<Signature>& signatures() { return runner_.build(); }

  // Builds it, and finds its launch for the shape.
  Plan plan(const Shape& shape, Progress& progress = no_progress(), bool takes_transposed = false);

  // The same for a trial on the workload. A fault becomes its outcome.
  TrialState prepare(const Workload& workload, Progress& progress = no_progress());

  // Refuses a launch that the manifest or the device rules out on the shape.
  BoundLaunch bind(const Launch& launch, const Shape& shape) const;

  LaunchUsed describe(const Launch& launch, const Shape& shape) const;
  Launch recall(const LaunchUsed& used);

  // A kernel that takes beta may multiply C by it, even when it is 0, so C cannot hold NaN.
  bool reads_c(const Launch& launch) const;

  // A call's time limit comes from the earlier ones with the same launch, or from this.
  void expect(const Trial& trial, double seconds) {
    paces_[to_options(trial.launch)] = {trial.workload.shape.flops(), seconds};
  }

  Computed execute(const Trial& trial, const Operands& operands, const Calls& calls) override;
  void release(bool more_follow) override;
  Outcome annotated(const Trial& trial, Outcome outcome) override;
  bool has_guard_pages() const override {
    return settings_.guard_pages && settings_.device.kind == DeviceKind::cpu;
  }
  Outcome check_blas_arguments(const Trial& trial, Outcome outcome,
                               std::optional<Tolerance> tolerance) override;

 private:
  bool is_file() const { return candidate().engine == Engine::file; }
  void build_once();
  void require_storage(const Launch& launch, const Storage& transposed) const;

  Settings settings_;
  Planner planner_;
  Runner runner_;
  std::optional<KernelFault> build_fault_;
  std::map<std::string, Pace> paces_;                     // by launch
  std::map<std::string, std::vector<std::string>> pads_;  // that were inferred, by launch
  std::vector<std::string> steps_;  // the kernels of the latest calls, if they had several
  Shape shape_;                     // of the latest calls
  Reply reply_;                     // to them
};

}  // namespace sgemm
