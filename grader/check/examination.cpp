#include "check/examination.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "check/diagnosis.h"
#include "check/hazards.h"
#include "harness/trial/endless_loop.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

bool is_multiple(const Shape& shape, int64_t side) { return unit_of(shape) % side == 0; }

Shape main_shape(const Rubric& rubric) {
  return rubric.speed ? rubric.speed->shape
                      : std::ranges::max(rubric.all_shapes(), {}, &Shape::flops);
}

class Examination {
 public:
  Examination(const Candidate& kernel, const Rubric& rubric, const Settings& settings,
              Referee& referee)
      : rubric_(rubric),
        checker_(kernel, settings, referee),
        launches_(checker_, main_shape(rubric)) {
    if (rubric.oclgrind_seconds == 0) return;
    const auto is_right = [this](const Launch& launch, const Shape& shape) {
      return checker_.glance(launch, shape).ok();
    };
    races_.emplace(kernel, settings, checker_.performer().constants(), is_right,
                   rubric.oclgrind_seconds);
  }

  Record run() {
    note_launch();
    const bool regular_passed = check_regular_shape();
    if (regular_passed) require_loops_to_end();
    for (const Shape& shape : rubric_.all_shapes()) {
      const Launch launch = launches_.first_for(shape);
      const Attempt attempt = checker_.attempt(launch, shape);
      record_.shapes.push_back(to_record(shape, shape, launch, attempt));
      if (!attempt.ok()) failures_.push_back({shape, attempt});
      if (attempt.hazards.any() && checker_.performer().is_regular(shape)) condemn(shape, attempt);
    }
    if (regular_passed && !failures_.empty()) rescue_failures();
    const std::vector<Cause> flaws =
        races_ ? look_for_hazards(*races_, checker_.performer(), record_) : std::vector<Cause>{};
    diagnose(checker_, launches_, failures_, flaws, record_);
    if (rubric_.speed) enter_for_timing(record_.on(rubric_.speed->shape));
    return record_;
  }

 private:
  void note_launch() {
    const Plan& plan = launches_.plan();
    record_.launch = checker_.performer().describe(plan.launch, main_shape(rubric_));
    record_.notes.push_back(
        !plan.evidence                        ? "The launch is the manifest's."
        : plan.evidence == Evidence::verified ? "The launch was inferred from the kernel."
        : plan.evidence == Evidence::covers
            ? "The launch was inferred: it writes all of C, but no launch gave right values."
            : "The launch is a guess: every probe crashed or wrote nothing.");
    for (const std::string& note : plan.notes) {
      if (note.starts_with("it indexes"))
        record_.causes.push_back(
            "It indexes as if an input were transposed, or M, N and K swapped.");
    }
    if (has_exact_grid(plan.launch)) {
      record_.notes.emplace_back(
          "It has no edge tests and no local memory, so its work-groups were made to fit C "
          "exactly. "
          "That costs no points for correctness, but they are small and slow where the sizes are "
          "odd. To allow any work-group, skip rows >= M and columns >= N.");
    }
    if (const auto matrix = transposed_input(plan.launch.by_columns)) {
      record_.review.push_back(formatted(
          "it is handed {} transposed, and transposing it is not in its time", name_of(*matrix)));
    }
  }

  void condemn(const Shape& shape, const Attempt& attempt) {
    if (!record_.hazards.any())
      record_.message = formatted("on {}, it {}", to_string(shape), attempt.message);
    record_.hazards = record_.hazards | attempt.hazards;
  }

  // What goes wrong here is no matter of edges.
  bool check_regular_shape() {
    const Shape& regular = launches_.regular_shape();
    const Attempt attempt = checker_.attempt(launches_.plan().launch, regular);
    record_.output = attempt.output;
    if (attempt.status == Status::timeout)
      throw KernelFault(Cause::timeout,
                        formatted("on {}, {}", to_string(regular), attempt.message));
    if (attempt.hazards.any()) condemn(regular, attempt);
    if (attempt.misbehaved()) failures_.push_back({regular, attempt});
    return attempt.ok();
  }

  void require_loops_to_end() {
    const Performer& performer = checker_.performer();
    if (const auto message = find_endless_loop(performer.candidate(), performer.settings(),
                                               launches_.plan().launch, main_shape(rubric_)))
      throw KernelFault(Cause::timeout, *message);
  }

  ShapeRecord to_record(const Shape& shape, const Shape& run_as, const Launch& launch,
                        const Attempt& attempt) {
    return {shape,
            attempt.status,
            attempt.message,
            attempt.values_right,
            attempt.hazards,
            run_as,
            checker_.performer().describe(launch, run_as)};
  }

  void rescue_failures() {
    const int64_t multiple = least_multiple(checker_, launches_);
    std::erase_if(failures_, [&](const Failure& failure) {
      const Shape& shape = failure.shape;
      const Shape padded{round_up(shape.m, multiple), round_up(shape.n, multiple),
                         round_up(shape.k, multiple)};
      const Attempt passed{.values_right = true};
      if (const Launch launch = launches_.first_for(padded);
          rubric_.padding && padded != shape && checker_.attempt(launch, padded).ok()) {
        record_.on(shape) = to_record(shape, padded, launch, passed);
        return true;
      }
      const auto launch =
          failure.attempt.status == Status::timeout ? std::nullopt : launches_.rescue(shape);
      if (!launch) return false;
      record_.on(shape) = to_record(shape, shape, *launch, passed);
      record_.notes.push_back(
          formatted("On {}, {} ran in place of {}, which is {} there: {}", to_string(shape),
                    launch->signature.entry, launches_.first_for(shape).signature.entry,
                    to_string(failure.attempt.status), failure.attempt.message));
      return true;
    });
    const auto is_regular = [&](const Failure& failure) {
      return is_multiple(failure.shape, multiple);
    };
    if (!failures_.empty() && std::none_of(failures_.begin(), failures_.end(), is_regular))
      record_.multiple = multiple;
  }

  // For a launch that the record does not hold.
  bool is_safe(const Launch& launch, const ShapeRecord& shape) {
    if (!races_) return true;
    const RaceVerdict verdict = races_->on(launch, shape.run_as, Status::ok);
    if (verdict.findings.empty()) note_gap(verdict.gap, record_);
    return verdict.findings.empty();
  }

  void enter_for_timing(const ShapeRecord& timed) {
    if (!timed.values_right) return;
    Performer& performer = checker_.performer();
    std::vector<Launch> entries = {performer.recall(timed.launch)};
    // The student's host code may take another kernel for this shape.
    for (const Launch& other : launches_.other_entries()) {
      if (other.signature.entry != entries[0].signature.entry &&
          checker_.attempt(other, timed.run_as).ok() && is_safe(other, timed)) {
        entries.push_back(other);
      }
    }
    for (const Launch& entry : entries) {
      record_.candidates.push_back(performer.describe(entry, timed.run_as));
      for (const Launch& launch : launches_.resized(entry)) {
        // The work-items of a kernel with no local memory do the same in a group of any size.
        if (!uses_local_memory(launch.signature) || timed.hazards.any() || is_safe(launch, timed))
          record_.candidates.push_back(performer.describe(launch, timed.run_as));
      }
    }
  }

  const Rubric& rubric_;
  Checker checker_;
  Launches launches_;
  std::optional<RaceCheck> races_;
  Record record_;
  std::vector<Failure> failures_;
};

}  // namespace

Record examine(const Candidate& kernel, const Rubric& rubric, const Settings& settings,
               Referee& referee) {
  try {
    return Examination(kernel, rubric, settings, referee).run();
  } catch (const KernelFault& fault) {
    return stopped_by(fault, kernel.source, rubric);
  }
}

Record stopped_by(const KernelFault& fault, const Source& source, const Rubric& rubric) {
  const KernelFault explained = explain_screening(fault, rubric.forbidden);
  Record record{explained.status(), explained.what()};
  if (record.stopped == Status::timeout && mentions(source.text(), "printf"))
    record.causes.emplace_back(
        "A printf that every work-item reaches can take minutes. Take it out.");
  if (record.stopped == Status::build_error && mentions(source.text(), "threadIdx"))
    record.causes.emplace_back(
        "This is CUDA. In OpenCL, __global__ is __kernel, __shared__ is __local, threadIdx.x is "
        "get_local_id(0), blockIdx.x is get_group_id(0), and pointers need __global.");
  return record;
}

}  // namespace sgemm::grader
