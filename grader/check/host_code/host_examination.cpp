#include "check/host_code/host_examination.h"

#include <algorithm>
#include <numeric>

#include "base/embedded.h"
#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"
#include "check/checker.h"
#include "check/diagnosis.h"
#include "check/examination.h"
#include "check/host_code/host_hazards.h"
#include "check/host_code/host_multiple.h"
#include "check/host_code/traced_launches.h"
#include "harness/trial/check.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

class HostExamination {
 public:
  HostExamination(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
                  ReferenceSolver& solver)
      : code_(code),
        rubric_(rubric),
        sandboxes_(sandboxes),
        solver_(solver),
        executor_(code, rubric, sandboxes.own,
                  code.starts_with_matrices ? HostExecutor::Mode::second_of_whole_runs
                                            : HostExecutor::Mode::calls) {}

  Record run() {
    compile(code_, sandboxes_.own);
    check_shapes();
    flag_shortcuts();
    const Outcome* largest = nullptr;
    for (const Outcome& shape : record_.shapes) {
      if (shape.values_right &&
          (largest == nullptr || shape.shape.flops() > largest->shape.flops()))
        largest = &shape;
    }
    if (largest != nullptr) {
      const bool is_timed = rubric_.speed && record_.on(rubric_.speed->shape).values_right;
      const Shape shape = is_timed ? rubric_.speed->shape : largest->shape;
      record_.launch = record_.on(shape).launch;
      const bool replays = launches_give_result(shape);
      if (is_timed) choose_timing(replays, calls_stand_alone(shape));
    }
    if (!failures_.empty()) record_.multiple = host_multiple(executor_, solver_, record_);
    blame_regular_hazard();
    explain(rubric_.oclgrind_seconds > 0
                ? look_for_hazards(executor_, solver_, rubric_, failures_, record_)
                : std::vector<Cause>{});
    return record_;
  }

 private:
  // From the smallest up, so that each gives the next its time limit.
  void check_shapes() {
    constexpr int kTellingTimeouts = 2;
    std::vector<Shape> shapes = rubric_.all_shapes();
    for (const Shape& shape : shapes) record_.shapes.push_back({.shape = shape});
    std::ranges::stable_sort(shapes, {}, &Shape::flops);
    int timeouts = 0;
    for (const Shape& shape : shapes) {
      const Outcome outcome =
          check_fully(executor_, executor_.trial(unseen_inputs(shape)), solver_);
      const auto [skips_launch, repeats, runs_nothing] = executor_.take_shortcuts();
      const bool is_hopeless =
          outcome.status() == Status::build_error ||
          (outcome.status() == Status::timeout && ++timeouts == kTellingTimeouts);
      if (is_hopeless && right_shapes_ == 0) throw KernelFault(outcome.cause, outcome.message);
      record_.on(shape) = {.shape = shape,
                           .cause = outcome.cause,
                           .message = outcome.message,
                           .values_right = outcome.values_right,
                           .hazards = outcome.hazards,
                           .launch = outcome.launch,
                           .settings = outcome.settings};
      if (record_.launch.local.empty()) record_.launch = outcome.launch;
      if (record_.output.empty()) record_.output = outcome.output;
      if (runs_nothing) empty_grids_.push_back(to_string(shape));
      if (!outcome.ok() && !repeats && !runs_nothing) failures_.push_back(outcome);
      right_shapes_ += outcome.values_right ? 1 : 0;
      if (repeats) repeated_.push_back(to_string(shape));
      if (skips_launch && !runs_nothing &&
          (outcome.values_right || outcome.status() == Status::wrong))
        unlaunched_.push_back(to_string(shape));
      launches_ |= !skips_launch;
    }
  }

  // What shows on a multiple of the tile counts against every shape.
  void blame_regular_hazard() {
    const int64_t side = std::lcm(kRegularSide, record_.multiple);
    for (const Outcome& shape : record_.shapes) {
      if (!shape.hazards.any() || unit_of(shape.shape) % side != 0) continue;
      record_.hazards = shape.hazards;
      record_.message = formatted("on {}, {}", to_string(shape.shape), shape.message);
      return;
    }
  }

  void explain(const std::vector<Cause>& flaws) {
    if (record_.multiple > 1) {
      record_.causes.emplace_back(missing_edge_check("").text() +
                                  " Or pad the matrices in the host code.");
    }
    explain_failures(failures_, flaws, record_);
    if (empty_grids_.empty()) return;
    record_.causes.insert(
        record_.causes.begin(),
        formatted("No work-item ran on {}, because a global size is 0. Dividing integers rounds "
                  "down: write (N + W - 1) / W in place of N / W.",
                  join(empty_grids_, ", ")));
  }

  void flag_shortcuts() {
    if (!launches_ && right_shapes_ > 0)
      throw KernelFault(Cause::no_launch, "its host code gets C right, and launches no kernel");
    if (!unlaunched_.empty())
      record_.review.push_back(launches_ ? "its host code launches no kernel on " +
                                               join(unlaunched_, ", ")
                                         : "its host code launches no kernel");
    if (repeated_.empty()) return;
    record_.review.push_back("its host code returns an earlier call's result, on " +
                             join(repeated_, ", "));
    record_.causes.push_back(formatted(
        "Each call of {} may have new inputs. Send them, and launch the kernel, every time.",
        code_.functions[1]));
  }

  // Host code can fake a launch, but not this.
  bool launches_give_result(const Shape& shape) {
    std::string cause = "the host code may do some of the arithmetic";
    try {
      KernelExecutor replay(launches_of(executor_, shape, rubric_), sandboxes_.clean);
      replay.signatures();
      const Outcome outcome = check(replay, replay.trial(unseen_inputs(shape)), solver_);
      if (outcome.ok()) return true;
      if (outcome.samples.empty()) cause = outcome.message;
    } catch (const KernelFault& fault) {
      const KernelFault explained = explain_screening(fault, rubric_.forbidden);
      if (fault.status() == Status::build_error && explained.status() == Status::refused)
        throw KernelFault(explained);
      cause = fault.what();
    }
    record_.review.push_back(
        formatted("on {}, its launches do not give C when they are run without its host code: {}",
                  to_string(shape), cause.substr(0, cause.find('\n'))));
    return false;
  }

  // Whether each multiplication takes its own inputs and returns its own result.
  bool calls_stand_alone(const Shape& shape) {
    if (!code_.starts_with_matrices) return true;
    HostExecutor by_calls(code_, rubric_, sandboxes_.own, HostExecutor::Mode::calls);
    const auto is_right = [&] {
      return check(by_calls, by_calls.trial(unseen_inputs(shape)), solver_).values_right;
    };
    const bool first_is_right = is_right();
    return first_is_right && is_right();
  }

  void choose_timing(bool replays, bool stands_alone) {
    const auto& [first, multiply, last] = code_.functions;
    const bool transfers = rubric_.counts_transfers();
    if (replays && !(transfers && stands_alone)) {
      record_.host_timing = kByLaunches;
      record_.notes.push_back(
          transfers ? formatted("Its matrices move outside {}, so its time is that of its launches "
                                "with the grader's own plain copies.",
                                multiply)
                    : "Its time is that of its launches alone, as the grader ran them.");
      return;
    }
    record_.host_timing = stands_alone ? kByCalls : kByWholeRuns;
    const std::string what = stands_alone
                                 ? formatted("all of {}, transfers included", multiply)
                                 : formatted("{}, {} and {} together", first, multiply, last);
    record_.notes.push_back(formatted("Its time is that of {}, by the grader's clock.", what));
    if (!transfers || !stands_alone)
      record_.review.push_back("the host code was therefore timed on " + what);
  }

  static constexpr int64_t kRegularSide = 256;

  const HostCode& code_;
  const Rubric& rubric_;
  const HostSandboxes& sandboxes_;
  ReferenceSolver& solver_;
  HostExecutor executor_;
  Record record_;
  std::vector<Outcome> failures_;
  int right_shapes_ = 0;
  bool launches_ = false;
  std::vector<std::string> unlaunched_;
  std::vector<std::string> repeated_;
  std::vector<std::string> empty_grids_;
};

}  // namespace

Record examine_host(const HostCode& code, const Rubric& rubric, const HostSandboxes& sandboxes,
                    ReferenceSolver& solver) {
  try {
    return HostExamination(code, rubric, sandboxes, solver).run();
  } catch (const KernelFault& fault) {
    return stopped_by(fault, code.kernels, rubric);
  }
}

void require_working_host_code(const Settings& sandbox) {
  Submission starter;
  for (const std::string name : {"matmul.c", "kernel.cl"})
    starter.files.push_back(
        {.entry = {.path = name}, .bytes = std::string(embedded_file("data/starter/" + name))});
  const Rubric rubric;
  const HostCode code = read_host_code(starter, starter.files[0], starter.files[1], rubric);
  try {
    compile(code, sandbox);
    run_once(code, rubric, sandbox, {8, 8, 8});
  } catch (const KernelFault& fault) {
    throw MachineError(
        formatted("host code that is known to work fails here: {}\nIt needs a C compiler and "
                  "OpenCL's headers "
                  "(sudo apt install g++ ocl-icd-opencl-dev); name their folder with --allow-read "
                  "if it lies outside /usr.",
                  fault.what()));
  }
}

}  // namespace sgemm::grader
