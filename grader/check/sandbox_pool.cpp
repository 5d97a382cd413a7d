#include "check/sandbox_pool.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "check/checker.h"
#include "harness/races/race_check.h"
#include "harness/trial/candidates.h"
#include "harness/worker/driver_fault.h"
#include "intake/code/screening.h"

namespace sgemm::grader {
namespace {

constexpr const char* kSeedFolder = "seed";

// While it is still ours, so that no submission can have put a link in it.
void give_away(const Confinement& confinement) {
  namespace fs = std::filesystem;
  const fs::path folder = confinement.scratch;
  struct stat status {};
  if (lstat(folder.c_str(), &status) == 0 && status.st_uid == uid_t(confinement.user)) return;
  std::vector<fs::path> paths(fs::recursive_directory_iterator(folder),
                              fs::recursive_directory_iterator{});
  paths.push_back(folder);
  for (const fs::path& path : paths) {
    if (lchown(path.c_str(), uid_t(confinement.user), gid_t(confinement.group)) != 0)
      throw MachineError("cannot give a scratch folder to --user: " + last_system_error());
  }
  fs::permissions(folder.parent_path(), fs::perms::others_exec, fs::perm_options::add);
}

}  // namespace

SandboxPool::SandboxPool(Settings settings, Confinement confinement, const Rubric& rubric)
    : settings_(std::move(settings)),
      confinement_(std::move(confinement)),
      reaper_(settings_.worker_program) {
  confinement_.uses_gpu = settings_.device.kind != DeviceKind::cpu;
  confinement_.hidden.push_back(reaper_.folder());
  // Containers often keep a course's files there.
  confinement_.hidden.insert(confinement_.hidden.end(), {"/usr/src", "/usr/local/src"});
  if (rubric.speed && !rubric.speed->reference_file.empty()) {
    for (const std::string& file : rubric.speed->reference->source.files)
      confinement_.hidden.push_back(std::filesystem::absolute(file));
  }
  confinement_.limits = rubric.limits;
  // The matrices are ours, and may be there three times: shared, transposed and on the device.
  const int64_t matrix_bytes = std::ranges::max(rubric.all_shapes(), {}, &Shape::bytes).bytes();
  confinement_.limits.memory_bytes += round_up(3 * matrix_bytes, 64 * kMebibyte);
  try {
    const Settings seed = in_folder(kSeedFolder);
    pass_known_kernel(seed);
    refuse_assembly(seed);
  } catch (const MachineError& error) {
    throw MachineError(
        formatted("{}\nIf `sgemm 64 64 64` works, the driver may need {}a TMPDIR from which "
                  "programs may run.",
                  error.what(),
                  confinement_.sandboxed
                      ? "files that the sandbox hides (name their folder with --allow-read), or "
                      : ""));
  }
}

Settings SandboxPool::in_folder(const std::string& name) const {
  Settings settings = settings_;
  settings.sandbox = {confinement_, &reaper_};
  settings.sandbox->confinement.scratch = reaper_.folder() / name;
  create_folder(settings.sandbox->confinement.scratch);
  if (confinement_.user >= 0) give_away(settings.sandbox->confinement);
  return settings;
}

Settings SandboxPool::sandbox_for(const std::string& key) const {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::exists(reaper_.folder() / key, error))
    fs::copy(reaper_.folder() / kSeedFolder, reaper_.folder() / key, fs::copy_options::recursive,
             error);
  if (error) {
    throw MachineError(formatted("cannot fill a scratch folder in {}: {}; make room, or set TMPDIR",
                                 quote(reaper_.folder().parent_path().string()), error.message()));
  }
  return in_folder(key);
}

void SandboxPool::release(const std::string& key) const { remove_scratch(reaper_.folder() / key); }

void SandboxPool::pass_known_kernel(const Settings& sandbox) const {
  constexpr Shape kShape{70, 50, 40};
  const Candidate kernel = candidate_named("tiled32");
  ReferenceSolver solver(settings_);
  Checker checker(kernel, sandbox, solver);
  std::string fault;
  try {
    fault = checker.check_integers(checker.executor().plan(kShape).launch, kShape).message;
  } catch (const KernelFault& error) {
    fault = error.what();
  }
  if (!fault.empty()) throw MachineError("a kernel that is known to be right fails here: " + fault);
}

void SandboxPool::refuse_assembly(const Settings& sandbox) const {
  const Source pasted = Source::of(
      "pasted.cl", "#define JOIN(a, b) a##b\nkernel void f(void) { JOIN(__as, m__)(\"\"); }");
  const Candidate kernel = file_candidate("pasted.cl", screen(pasted, {}), {});
  std::string outcome = "it compiles";
  try {
    KernelExecutor(kernel, sandbox).signatures();
  } catch (const KernelFault& fault) {
    if (explain_screening(fault, {}).status() == Status::refused) return;
    outcome = fault.what();
  }
  throw MachineError("this driver's compiler cannot be made to refuse inline assembly: " + outcome);
}

void SandboxPool::require_working_oclgrind() const {
  constexpr Shape kShape{32, 32, 64};
  const Settings sandbox = sandbox_for("oclgrind");
  const Candidate right = candidate_named("tiled32");
  Candidate racy = right;
  std::erase_if(racy.source.lines,
                [](const SourceLine& line) { return contains(line.text, "barrier("); });
  const auto simulate = [&](const Candidate& kernel) {
    KernelExecutor executor(kernel, sandbox);
    return RaceCheck(executor).on(executor.plan(kShape).launch, kShape, Status::ok);
  };
  std::string cause;
  try {
    const RaceVerdict of_right = simulate(right);
    cause = !of_right.findings.empty() || !of_right.gap.empty() ? "it does not clear a right kernel"
            : !simulate(racy).found(Cause::race)                ? "it misses a race"
                                                                : "";
  } catch (const MachineError& error) {
    cause = error.what();
  }
  if (cause.empty()) return;
  throw MachineError(formatted(
      "{} fails its test: {}. Install Oclgrind afresh, or name its folder with --allow-read if it "
      "lies outside /usr. To grade without the check for races, put oclgrind_seconds = 0 under "
      "[limits] in the rubric",
      quote(find_oclgrind().string()), cause));
}

void SandboxPool::require_whole_loops() const {
  KernelExecutor executor(candidate_named("tiled32"), settings_);
  executor.signatures();
  if (!executor.runner().driver_cuts_loops()) return;
  throw MachineError(
      driver_fault(settings_.device, formatted("{}, so host code cannot be graded", kCutsLoops))
          .what());
}

void SandboxPool::vouch(const std::string& key) const {
  std::error_code error;
  const auto room = std::filesystem::space(reaper_.folder(), error).available;
  if (!error && room < uintmax_t(confinement_.limits.file_bytes)) {
    throw MachineError(formatted("the disk of {} is nearly full; make room, or set TMPDIR",
                                 quote(reaper_.folder().parent_path().string())));
  }
  const std::string name = key + "-vouch";
  pass_known_kernel(sandbox_for(name));
  release(name);
}

}  // namespace sgemm::grader
