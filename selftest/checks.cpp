#include "selftest/checks.h"

#include "base/embedded.h"
#include "base/error.h"
#include "base/files.h"
#include "base/format.h"
#include "base/strings.h"
#include "check/sandbox_pool.h"
#include "engine/device/nvidia.h"
#include "harness/races/race_check.h"
#include "harness/trial/candidates.h"
#include "harness/trial/check.h"
#include "harness/trial/kernel_executor.h"
#include "harness/worker/linux/confine.h"

namespace sgemm::selftest {
namespace {

constexpr Shape kRagged{130, 93, 77};

Outcome checked(const Candidate& candidate, const Settings& settings, const Workload& workload) {
  KernelExecutor executor(candidate, settings);
  ReferenceSolver solver(settings);
  const TrialState state = executor.prepare(workload);
  return state.outcome.ok() ? check_fully(executor, state.trial, solver) : state.outcome;
}

[[noreturn]] void fail_with(const Outcome& outcome) {
  if (outcome.ok()) throw std::runtime_error("the fault was not found");
  throw std::runtime_error(formatted("{}: {}", to_string(outcome.status()), outcome.message));
}

Check is_right(std::string group, std::string name, const Candidate& candidate,
               const Settings& settings, const Workload& workload) {
  return {std::move(group), std::move(name), [=] {
            const Outcome outcome = checked(candidate, settings, workload);
            if (outcome.cause == Cause::unsupported) throw NotRun(outcome.message);
            if (!outcome.ok()) fail_with(outcome);
            return candidate.is_library() ? outcome.settings : "";
          }};
}

Candidate faulty_kernel(int fault) {
  const Manifest launch = parse_manifest(
      "format = 1\nlocal = [\"8\", \"8\"]\n"
      "global = [\"ceil_div(N, 8) * 8\", \"ceil_div(M, 8) * 8\"]\n",
      "the self-test");
  Candidate kernel = file_candidate(
      "faulty.cl", Source::of("faulty.cl", embedded_file("data/selftest/faulty.cl")), launch);
  kernel.defines["FAULT"] = std::to_string(fault);
  return kernel;
}

Check is_found(std::string name, int fault, Cause cause, const Settings& settings) {
  return {"guards", std::move(name), [=] {
            const Outcome outcome = checked(faulty_kernel(fault), settings, {kRagged});
            if (outcome.cause != cause) fail_with(outcome);
            return "";
          }};
}

// The compiler gets a source that has not been screened, so only the sandbox can stop it.
std::string hides_a_file(const Settings& unconfined, const Settings& sandbox) {
  const ProcessReaper elsewhere(unconfined.worker_program);
  const std::filesystem::path file = elsewhere.folder() / "outside.h";
  write_file(file, {"kernel void f(global int* x) { *x = 1; }\n"});
  const Candidate reader = file_candidate(
      "reader.cl", Source::of("reader.cl", formatted("#include \"{}\"\n", file.string())), {});
  try {
    KernelExecutor(reader, unconfined).signatures();
  } catch (const KernelFault& fault) {
    throw NotRun(formatted("the compiler does not read it without the sandbox: {}", fault.what()));
  }
  if (result_of<KernelFault>([&] { return KernelExecutor(reader, sandbox).signatures(); }))
    throw std::runtime_error("the compiler read a file outside the sandbox");
  return "";
}

std::vector<Check> sandbox_checks(const Settings& settings,
                                  const std::vector<std::string>& readable) {
  const auto pool = std::make_shared<std::optional<grader::SandboxPool>>();
  const auto started = [pool]() -> const grader::SandboxPool& {
    if (!*pool) throw NotRun("the sandbox did not start");
    return **pool;
  };
  const auto start = [=] {
    if (const std::string obstacle = sandbox_obstacle(); !obstacle.empty()) throw NotRun(obstacle);
    pool->emplace(settings, Confinement{.readable = readable},
                  grader::fit_to_device({}, settings.device, true));
    return "";
  };
  const auto hide = [=] { return hides_a_file(settings, started().sandbox_for("reader")); };
  const auto simulate = [=] {
    if (find_oclgrind().empty()) throw NotRun("Oclgrind is not installed, and `grade` needs it");
    started().require_working_oclgrind();
    return "";
  };
  return {{"sandbox", "a right kernel passes, and assembly is refused", start},
          {"sandbox", "a file outside it cannot be read", hide},
          {"sandbox", "Oclgrind finds a race in it", simulate}};
}

}  // namespace

std::vector<Check> all_checks(const Settings& settings, const std::vector<std::string>& readable) {
  const Candidate fast = candidate_named("fast");
  const auto library = [&](const char* name, const Candidate& kernel, const Workload& workload) {
    return is_right("library", name, kernel, settings, workload);
  };
  std::vector<Check> checks = {
      is_right("driver", "a plain kernel is right", faulty_kernel(0), settings, {kRagged}),
      is_right("driver", "a loop of 100,000 rounds runs to its end", faulty_kernel(0), settings,
               {{3, 3, 100'000}}),
      is_right("driver", "reg64x32, the usual reference of a rubric, is right",
               candidate_named("reg64x32"), settings, {kRagged}),
      library("fast, on a ragged shape", fast, {kRagged}),
      library("fast, on a large one", fast, {{768, 768, 768}}),
      library("fast, with A and B transposed", fast,
              {.shape = kRagged, .transposed = {true, true}}),
      library("fast, on a deep shape", fast, {{32, 32, 16384}}),
      library("fast, on one row", fast, {{1, 1030, 515}}),
      library("fast, on a batch", fast, {{16, 20, 24, 50}}),
      library("split, on tensor cores", candidate_named("split"), {{515, 520, 300}}),
      is_found("one dropped term is found", 1, Cause::wrong_result, settings),
      is_found("a write past the end of C is found", 2, Cause::overrun, settings),
      is_found("a write to A is found", 3, Cause::changed_input, settings)};
  // On other devices, only Oclgrind sees such a read.
  if (settings.device.kind == DeviceKind::cpu)
    checks.push_back(is_found("a read past the end of A is found", 4, Cause::overrun, settings));
  std::ranges::move(sandbox_checks(settings, readable), std::back_inserter(checks));
  // Last, as its first build takes longest.
  checks.push_back(is_right("driver", "CLBlast, the baseline, is right", baseline_candidate(),
                            settings, {kRagged}));
  return checks;
}

}  // namespace sgemm::selftest
