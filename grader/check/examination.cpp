#include "check/examination.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "check/diagnosis.h"
#include "check/hazards.h"
#include "harness/launch/own_steps.h"
#include "harness/trial/endless_loop.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

bool is_multiple(const Shape& shape, int64_t side) { return unit_of(shape) % side == 0; }

bool is_cuda(const Source& source) { return mentions(source.text(), "threadIdx"); }

Shape main_shape(const Rubric& rubric) {
  return rubric.speed ? rubric.speed->shape
                      : std::ranges::max(rubric.all_shapes(), {}, &Shape::flops);
}

class Examination {
 public:
  Examination(Checker& checker, const Rubric& rubric, const Scope& scope)
      : rubric_(rubric),
        is_brief_(scope.is_brief),
        checker_(checker),
        launches_(checker_, main_shape(rubric), scope.passed_over) {
    if (rubric.oclgrind_seconds > 0)
      races_.emplace(checker_.executor(), rubric.tolerance, rubric.oclgrind_seconds);
  }

  Record run() {
    try {
      check_shapes();
    } catch (const KernelFault& fault) {
      record_ = stopped_alone(fault, checker_.executor().candidate().source, rubric_);
    }
    record_.entry = launches_.plan().launch.signature.entry;
    note_doubt(launches_.plan().doubt);
    return record_;
  }

 private:
  void check_shapes() {
    note_launch();
    const bool regular_passed = check_regular_shape();
    if (regular_passed)
      require_loops_to_end(
          checker_.executor().trial({main_shape(rubric_)}, launches_.plan().launch),
          checker_.executor().settings());
    for (const Shape& shape : rubric_.all_shapes()) {
      const Launch launch = launches_.first_for(shape);
      const Outcome outcome = checker_.check_fully(launch, shape);
      record_.shapes.push_back(to_record(shape, shape, launch, outcome));
      if (!outcome.ok()) failures_.push_back(outcome);
      if (outcome.hazards.any() && is_regular(checker_.executor(), shape)) condemn(shape, outcome);
    }
    if (regular_passed && !failures_.empty()) rescue_failures();
    const std::vector<Cause> flaws =
        races_ ? look_for_hazards(*races_, checker_.executor(), record_) : std::vector<Cause>{};
    if (is_brief_) return explain_failures(failures_, flaws, record_);
    diagnose(checker_, launches_, failures_, flaws, record_);
    if (rubric_.speed) enter_for_timing(record_.on(rubric_.speed->shape));
  }

  // It is kept even if all is well, as the timed runs may still fail.
  void note_doubt(const std::string& doubt) {
    if (doubt.empty()) return;
    record_.doubt = "the failure may not be the student's fault: " + doubt;
    // Any other cause that we named would be a guess.
    if (record_.stopped != Status::ok || record_.hazards.any() ||
        !std::ranges::all_of(record_.shapes, &Outcome::ok))
      record_.causes = {"The failure may not be your fault: " + doubt + "."};
  }

  void note_launch() {
    const Plan& plan = launches_.plan();
    record_.launch = shown_launch(checker_.executor(), plan.launch, main_shape(rubric_));
    record_.notes.push_back(
        !plan.evidence                        ? "The launch is the manifest's."
        : plan.evidence == Evidence::verified ? "The launch was inferred from the kernel."
        : plan.evidence == Evidence::covers
            ? "The launch was inferred: its work-groups tile C, but no launch gave right values."
            : "The launch is a guess: every probe crashed or wrote nothing.");
    if (plan.is_misindexed)
      record_.causes.emplace_back(
          "It indexes as if an input were transposed, or M, N and K swapped.");
    if (has_exact_grid(plan.launch)) {
      record_.notes.emplace_back(
          "It has no edge tests and no local memory, so its work-groups were made to fit C "
          "exactly. "
          "That costs no points for correctness, but they are small and slow where the sizes are "
          "odd. To allow any work-group, skip rows >= M and columns >= N.");
    }
    if (plan.evidence && !plan.launch.before.empty() &&
        plan.launch.before[0].signature.entry == own_transpose_signature().entry) {
      record_.review.emplace_back(
          "the kernel is right only with an input transposed, which sgemm did for it within its "
          "time; check that this is meant, and is no mistake in an index");
    }
    if (const auto matrix = transposed_input(plan.launch.by_columns)) {
      record_.review.push_back(
          formatted("the kernel is given {} transposed, and its time leaves the transposing out",
                    name_of(*matrix)));
    }
  }

  void condemn(const Shape& shape, const Outcome& outcome) {
    if (!record_.hazards.any())
      record_.message = formatted("on {}, {}", to_string(shape), outcome.message);
    record_.hazards = record_.hazards | outcome.hazards;
  }

  // What goes wrong here is no matter of edges.
  bool check_regular_shape() {
    const Shape& regular = launches_.regular_shape();
    const Outcome outcome = checker_.check_fully(launches_.plan().launch, regular);
    record_.output = outcome.output;
    if (outcome.status() == Status::timeout)
      throw KernelFault(Cause::timeout,
                        formatted("on {}, {}", to_string(regular), outcome.message));
    if (outcome.hazards.any()) condemn(regular, outcome);
    if (outcome.misbehaved()) failures_.push_back(outcome);
    return outcome.ok();
  }

  // Without the clues and the output, which the record has once.
  Outcome to_record(const Shape& shape, const Shape& run_as, const Launch& launch,
                    const Outcome& outcome) {
    return {.shape = shape,
            .padded_to = run_as != shape ? std::optional(run_as) : std::nullopt,
            .cause = outcome.cause,
            .message = outcome.message,
            .values_right = outcome.values_right,
            .hazards = outcome.hazards,
            .launch = shown_launch(checker_.executor(), launch, run_as)};
  }

  void rescue_failures() {
    const int64_t multiple = least_multiple(checker_, launches_);
    std::erase_if(failures_, [&](const Outcome& failure) {
      const Shape& shape = failure.shape;
      const Shape padded{round_up(shape.m, multiple), round_up(shape.n, multiple),
                         round_up(shape.k, multiple)};
      const Outcome passed{.values_right = true};
      // Where the rubric runs host code, padding is that code's job.
      if (const Launch launch = launches_.first_for(padded);
          rubric_.padding && !rubric_.host && padded != shape &&
          checker_.check_fully(launch, padded).ok()) {
        record_.on(shape) = to_record(shape, padded, launch, passed);
        return true;
      }
      const auto launch =
          failure.status() == Status::timeout ? std::nullopt : launches_.rescue(shape);
      if (!launch) return false;
      record_.on(shape) = to_record(shape, shape, *launch, passed);
      if (record_.replaced.empty())
        record_.replaced = formatted("on {}, where {} ran in its place: {}", to_string(shape),
                                     launch->signature.entry, failure.message);
      record_.notes.push_back(formatted("On {}, {} ran in place of {}, which is {} there: {}",
                                        to_string(shape), launch->signature.entry,
                                        launches_.first_for(shape).signature.entry,
                                        to_string(failure.status()), failure.message));
      return true;
    });
    const auto is_on_multiple = [&](const Outcome& failure) {
      return is_multiple(failure.shape, multiple);
    };
    if (!failures_.empty() && std::none_of(failures_.begin(), failures_.end(), is_on_multiple))
      record_.multiple = multiple;
  }

  // For a launch that the record does not hold.
  bool is_safe(const Launch& launch, const Outcome& shape) {
    if (!races_) return true;
    const RaceVerdict verdict = races_->on(launch, shape.run_as(), Status::ok);
    if (verdict.findings.empty()) note_gap(verdict.gap, record_);
    return verdict.findings.empty();
  }

  void enter_for_timing(const Outcome& timed) {
    if (!timed.values_right) return;
    KernelExecutor& executor = checker_.executor();
    std::vector<Launch> entries = {executor.recall(timed.launch)};
    // The student's host code may take another kernel for this shape.
    for (const Launch& other : launches_.other_entries()) {
      if (other.signature.entry != entries[0].signature.entry &&
          checker_.check_fully(other, timed.run_as()).ok() && is_safe(other, timed)) {
        entries.push_back(other);
      }
    }
    for (const Launch& entry : entries) {
      record_.candidates.push_back(shown_launch(executor, entry, timed.run_as()));
      for (const Launch& launch : launches_.resized(entry)) {
        // The work-items of a kernel with no local memory do the same in a group of any size.
        if (!uses_local_memory(launch.signature) || timed.hazards.any() || is_safe(launch, timed))
          record_.candidates.push_back(shown_launch(executor, launch, timed.run_as()));
      }
    }
  }

  const Rubric& rubric_;
  bool is_brief_;
  Checker& checker_;
  Launches launches_;
  std::optional<RaceCheck> races_;
  Record record_;
  std::vector<Outcome> failures_;
};

}  // namespace

Record examine(Checker& checker, const Rubric& rubric, const Scope& scope) {
  try {
    return Examination(checker, rubric, scope).run();
  } catch (const KernelFault& fault) {
    return stopped_alone(fault, checker.executor().candidate().source, rubric);
  }
}

Record stopped_by(const KernelFault& fault, const Source& source, const Rubric& rubric) {
  const KernelFault explained = explain_screening(fault, rubric.forbidden);
  Record record{explained.status(), explained.what()};
  if (record.stopped == Status::timeout && mentions(source.text(), "printf"))
    record.causes.emplace_back(
        "A printf that every work-item reaches can take minutes. Take it out.");
  if (record.stopped == Status::build_error && is_cuda(source))
    record.causes.emplace_back(
        "This is CUDA. In OpenCL, __global__ is __kernel, __shared__ is __local, threadIdx.x is "
        "get_local_id(0), blockIdx.x is get_group_id(0), and pointers need __global.");
  return record;
}

Record stopped_alone(const KernelFault& fault, const Source& source, const Rubric& rubric) {
  Record record = stopped_by(fault, source, rubric);
  const Cause cause = explain_screening(fault, rubric.forbidden).cause();
  if (cause == Cause::undefined_name && !is_cuda(source)) {
    record.doubt =
        "the kernel uses a name that the course's host may define; if so, give its value under "
        "[defines] in the rubric, as in TILE = 16, and otherwise override the score: " +
        record.message;
    record.causes.emplace_back(
        "If the course's host program defines this name, your instructor can put it under "
        "[defines] "
        "in the rubric. Otherwise, #define it in your file.");
  } else if (cause == Cause::dialect) {
    record.doubt =
        "this driver does not compile the kernel, though the course's may; grade it on another "
        "device, or override the score: " +
        record.message;
  } else if (cause == Cause::bad_signature) {
    record.doubt =
        "sgemm cannot tell what to pass to the kernel; put a manifest with its arguments beside "
        "it, or override the score: " +
        record.message;
  }
  return record;
}

}  // namespace sgemm::grader
