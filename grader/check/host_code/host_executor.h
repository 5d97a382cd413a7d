#pragma once

#include "check/host_code/session.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// What came of host code on one paper. Its time is by this process's clock.
struct HostCall : Call {
  int64_t launches = 0;
  std::vector<int64_t> local;
  std::string refusal;   // of a launch, by the driver
  bool repeats = false;  // it gave an earlier call's result, or launched only in an earlier call
  std::string output;
};

// Compiled host code in its sandbox. An OverLimit or a MachineError may leave any method.
class HostExecutor {
 public:
  // Both must outlive it.
  HostExecutor(const HostCode& code, const Rubric& rubric, Settings sandbox);
  HostExecutor(const HostExecutor&) = delete;
  HostExecutor& operator=(const HostExecutor&) = delete;

  const HostCode& code() const { return code_; }
  const Settings& sandbox() const { return sandbox_; }

  // One multiplication, in a process that was initialised before these inputs were there.
  HostCall call(const Paper& paper, bool finite_poison);
  // Ends that process by its last function. Returns any fault.
  std::optional<KernelFault> finish();

  // A new process from first function to last, with the inputs there from the start. Its time is of
  // all three.
  HostCall whole(const Paper& paper, bool finite_poison, int multiplications);

  // Throws a KernelFault.
  LaunchTrace trace(const Shape& shape);

 private:
  HostCall judged(const Paper& paper, bool finite_poison,
                  const std::function<void(float, HostCall&)>& work);
  void take(HostStep step, HostCall& call);

  const HostCode& code_;
  const Rubric& rubric_;
  Settings sandbox_;
  std::optional<HostSession> session_;
  bool has_launched_ = false;  // in a multiplication of this session
  std::vector<float> last_result_;
  double seconds_per_flop_ = 0;  // on the largest shape so far
  double most_flops_ = 0;
};

}  // namespace sgemm::grader
