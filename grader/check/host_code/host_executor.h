#pragma once

#include <optional>
#include <utility>

#include "check/host_code/session.h"
#include "harness/trial/executor.h"
#include "harness/trial/limits.h"
#include "intake/rubric/rubric.h"

namespace sgemm::grader {

// Runs host code that is compiled in its sandbox. Its times are by this process's clock.
class HostExecutor : public Executor {
 public:
  enum class Mode {
    calls,  // one multiplication, in a process that was initialised before the inputs were there
    whole_runs,  // a new process from first function to last, with the inputs there from the start
    second_of_whole_runs,  // the same with two multiplications, as a course's harness makes many
  };

  // What the calls have shown since this was last reset.
  struct Shortcuts {
    bool skips_launch = false;  // in some call
    bool repeats = false;  // it gave an earlier call's result, or launched only in an earlier call
    bool runs_nothing = false;  // a call failed whose launches had no work-item
  };

  // Both must outlive it. While it `is_timed`, a call that repeats is wrong whatever its values.
  HostExecutor(const HostCode& code, const Rubric& rubric, Settings sandbox, Mode mode,
               Guarding guarding = Guarding::watched, bool is_timed = false);

  const HostCode& code() const { return code_; }
  const Settings& sandbox() const { return sandbox_; }
  Shortcuts take_shortcuts() { return std::exchange(shortcuts_, {}); }

  LaunchTrace trace(const Shape& shape);

  Computed execute(const Trial& trial, const Operands& operands, const Calls& calls) override;
  void release(bool more_follow) override;
  void finish() override;
  Outcome annotated(const Trial& trial, Outcome outcome) override;

 private:
  // Of the latest call.
  struct Latest {
    std::optional<Inputs> inputs;  // if it gave a result
    std::vector<float> c;
    double ms = 0;
    bool launches = false;
    bool repeats = false;
    HostReport refused;  // that has the driver's refusal of a launch, if any
    std::vector<int64_t> local;
    std::optional<LaunchLog> log;  // of its multiplication, or else of a step that launched
    std::string output;
  };

  void take(HostStep step);
  void note_launches(HostStep step);

  const HostCode& code_;
  const Rubric& rubric_;
  Settings sandbox_;
  Mode mode_;
  Guarding guarding_;
  bool is_timed_;
  std::optional<HostSession> session_;
  bool has_launched_ = false;  // in a multiplication of this session
  Latest latest_;
  std::vector<float> last_right_c_;
  Shortcuts shortcuts_;
  Pace pace_;
};

// From its first function to its last, with no guards and no look at the result. Throws a
// KernelFault.
void run_once(const HostCode& code, const Rubric& rubric, const Settings& sandbox,
              const Shape& shape);

}  // namespace sgemm::grader
