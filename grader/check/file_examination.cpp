#include "check/file_examination.h"

#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "check/entries.h"
#include "check/examination.h"
#include "harness/source/multiplying.h"
#include "harness/trial/candidates.h"
#include "intake/code/kernel_text.h"
#include "report/table.h"

namespace sgemm::grader {
namespace {

// For a kernel that earns no points: the most regular of the shapes and the most ragged.
Rubric brief_rubric(Rubric rubric) {
  constexpr double kMostFlops = 1e8;
  constexpr double kMostOclgrindSeconds = 20;
  std::vector<Shape> shapes = rubric.all_shapes();
  for (Shape& shape : shapes) {
    if (shape.flops() > kMostFlops) shape = shrink(shape, 256);
  }
  const Shape regular = std::ranges::max(shapes, {}, [](const Shape& shape) {
    return std::pair(std::min<int64_t>(unit_of(shape), 64), shape.m != shape.n);
  });
  const Shape ragged = std::ranges::max(shapes, {}, [](const Shape& shape) {
    const auto has_edge = [](int64_t size) { return size % 16 != 0 ? (size > 32 ? 2 : 1) : 0; };
    return std::pair(has_edge(shape.m) + has_edge(shape.n) + has_edge(shape.k), -shape.flops());
  });
  rubric.correctness = {regular == ragged ? std::vector{regular} : std::vector{regular, ragged}};
  rubric.speed.reset();
  rubric.oclgrind_seconds = std::min(rubric.oclgrind_seconds, kMostOclgrindSeconds);
  return rubric;
}

class FileExamination {
 public:
  FileExamination(const SubmittedCode& code, const Rubric& rubric, const Settings& settings,
                  ReferenceSolver& solver)
      : code_(code), rubric_(rubric), settings_(settings), solver_(solver) {}

  Record run() {
    Record record;
    try {
      record = rubric_.kernels.empty() ? examine_chosen() : examine_required();
    } catch (const KernelFault& fault) {
      record = stopped_alone(fault, code_.kernel.source, rubric_);
    }
    note_mixed_steps(record);
    add_others(record);
    doubt_choice(record);
    return record;
  }

  void run_beside_host(Record& record) {
    const auto kernels = code_of_kernels(code_.kernel.source.text());
    try {
      if (kernels.size() > 1 && record.stopped == Status::ok) list_kernels();
    } catch (const KernelFault&) {
      record.notes.emplace_back(
          "The file does not build without its host code, so its other kernels were not checked.");
    }
    std::vector<std::string> launched = multiplying_;
    std::erase_if(launched, [&](const std::string& entry) { return !is_named_by_host(entry); });
    if (kernels.size() == 1) launched = {kernels.begin()->first};
    if (launched.size() == 1) record.entry = launched[0];
    add_others(record);
    for (const std::string& entry : launched) {
      if (is_own(entry)) continue;
      record.review.push_back(formatted(
          "the host code uses the handout's kernel {}, {}", entry,
          entry == record.entry ? "so it earns no points, though it may be the student's own work"
                                : "beside others, so some of its points may not be earned"));
    }
  }

 private:
  // Builds the file.
  void list_kernels(KernelExecutor& executor) {
    const std::vector<Signature>& signatures = executor.signatures();
    entries_ = text_of_each(signatures, &Signature::entry);
    multiplying_ = multiplying_entries(code_.kernel, signatures);
  }

  void list_kernels() {
    KernelExecutor executor(code_.kernel, settings_);
    list_kernels(executor);
  }

  bool is_own(const std::string& entry) const { return !code_.handed_out.contains(entry); }

  bool is_named_by_host(const std::string& entry) const {
    return std::ranges::any_of(code_.host->builds.back(), [&](const SandboxFile& file) {
      return mentions(file.text, '"' + entry + '"');
    });
  }

  // The student's work may be in a kernel that we cannot call, beside the handout's.
  void refuse_unusable_own(const std::vector<Signature>& signatures) const {
    for (const Signature& signature : signatures) {
      if (is_own(signature.entry) && global_pointers(signature) > 3)
        throw KernelFault(Cause::bad_signature,
                          formatted("{} has {} __global pointers, not 3", signature.entry,
                                    global_pointers(signature)));
    }
  }

  // The points follow the kernel that multiplies, which then need not be where the work is.
  void note_mixed_steps(Record& record) const {
    if (code_.handed_out.empty()) return;
    Manifest launch = parse_manifest(record.launch.manifest, "the record");
    launch.before.insert(launch.before.end(), launch.after.begin(), launch.after.end());
    const std::vector<std::string> products =
        find_matrix_kernels(compiled_text(code_.kernel)).multiplying;
    for (const ManifestStep& step : launch.before) {
      const bool is_of_file = std::ranges::count(entries_, step.entry) > 0;
      if (is_own(launch.entry) ? !is_own(step.entry) && std::ranges::count(products, step.entry) > 0
                               : is_of_file && is_own(step.entry))
        record.review.push_back(formatted(
            "{} runs together with {}, and only one of them is the handout's, so check the points",
            launch.entry, step.entry));
    }
  }

  // Where nothing names the kernel, a zero must not come of our choosing the wrong one.
  void doubt_choice(Record& record) const {
    const bool is_named =
        !rubric_.kernels.empty() || !code_.kernel.manifest.entry.empty() || record.entry == "sgemm";
    if (is_named || !record.doubt.empty() ||
        std::ranges::any_of(record.shapes, &Outcome::values_right))
      return;
    for (const Record& other : record.others) {
      if (is_own(other.entry) && std::ranges::any_of(other.shapes, &Outcome::ok)) {
        record.doubt = formatted(
            "sgemm chose {}, which earns nothing, but {} may be the kernel that was meant; name "
            "one under [kernels] in the rubric, or as the entry of a manifest",
            record.entry, other.entry);
        return;
      }
    }
  }

  Record examine_chosen() {
    Checker checker(code_.kernel, settings_, solver_);
    list_kernels(checker.executor());
    std::vector<std::string> eligible = multiplying_;
    std::erase_if(eligible, [&](const std::string& entry) { return !is_own(entry); });
    if (eligible.empty() && !multiplying_.empty() && code_.kernel.manifest.entry.empty())
      refuse_unusable_own(checker.executor().signatures());
    std::set<std::string> passed_over;
    // The handout's kernels may neither hide the student's, nor stand in for them.
    if (!eligible.empty() && code_.kernel.manifest.entry.empty()) {
      for (const std::string& entry : multiplying_) {
        if (!is_own(entry)) passed_over.insert(entry);
      }
    } else {
      eligible = multiplying_.empty() ? entries_ : multiplying_;
    }
    Record record = examine(checker, rubric_, {.passed_over = passed_over});
    // With no launch, only the names tell which kernel was tried.
    if (record.entry.empty()) record.entry = code_.kernel.manifest.entry;
    if (record.entry.empty() && eligible.size() == 1) record.entry = eligible[0];
    if (record.entry.empty() && std::ranges::count(eligible, "sgemm") > 0) record.entry = "sgemm";
    return record;
  }

  Record examine_required() {
    list_kernels();
    const std::string& main = rubric_.main_kernel;
    Record record = examine_named(main, rubric_);
    Rubric untimed = rubric_;
    untimed.speed.reset();
    for (const RequiredKernel& kernel : rubric_.kernels) {
      if (kernel.entry != main) record.others.push_back(examine_named(kernel.entry, untimed));
    }
    return record;
  }

  Record examine_named(const std::string& entry, const Rubric& rubric) {
    if (std::ranges::count(entries_, entry) > 0) return examine_alone(entry, rubric, {});
    Record record{.stopped = Status::missing,
                  .message = "the file has no kernel of this name",
                  .entry = entry};
    const auto spare = std::ranges::find_if(multiplying_, [&](const std::string& other) {
      return is_own(other) && rubric_.required(other) == nullptr;
    });
    if (spare != multiplying_.end())
      record.doubt =
          formatted("the file has no kernel of this name, but {} may be meant for it", *spare);
    return record;
  }

  Record examine_alone(const std::string& entry, const Rubric& rubric, const Scope& scope) {
    Checker checker(alone_in_file(code_.kernel, entry, entry == rubric_.main_kernel, multiplying_),
                    settings_, solver_);
    Record record = examine(checker, rubric, scope);
    record.entry = entry;
    return record;
  }

  void add_others(Record& record) {
    constexpr size_t kMostOthers = 12;
    std::vector<std::string> others = multiplying_;
    std::erase_if(others,
                  [&](const std::string& entry) { return record.of_kernel(entry) != nullptr; });
    for (size_t i = 0; i < std::min(others.size(), kMostOthers); i++)
      record.others.push_back(examine_alone(others[i], brief_rubric(rubric_), {.is_brief = true}));
    if (others.size() > kMostOthers)
      record.notes.push_back(
          formatted("Only {} other kernels of a file are checked, so these were not: {}.",
                    kMostOthers, join({others.begin() + kMostOthers, others.end()}, ", ")));
    record.handed_out = code_.handed_out;
    for (Record& other : record.others) other.handed_out = code_.handed_out;
  }

  const SubmittedCode& code_;
  const Rubric& rubric_;
  const Settings& settings_;
  ReferenceSolver& solver_;
  std::vector<std::string> entries_;
  std::vector<std::string> multiplying_;
};

}  // namespace

Record examine_file(const SubmittedCode& code, const Rubric& rubric, const Settings& settings,
                    ReferenceSolver& solver) {
  Record record = FileExamination(code, rubric, settings, solver).run();
  if (rubric.host && std::ranges::any_of(record.shapes, &Outcome::values_right))
    record.review.emplace_back(
        "the rubric runs host code and there is none, so sgemm chose the launches, which can earn "
        "more than the student's own would have");
  return record;
}

void examine_beside_host(const SubmittedCode& code, const Rubric& rubric, const Settings& settings,
                         ReferenceSolver& solver, Record& record) {
  FileExamination(code, rubric, settings, solver).run_beside_host(record);
}

}  // namespace sgemm::grader
