#include "base/strings.h"
#include "device/trials.h"

using namespace sgemm;

namespace {

std::string verdict_on_stray(const std::string& statement,
                             const Settings& settings = quick_settings()) {
  return verdict_of(try_kernel({{fixture("faults/stray.cl")}, {}, {{"STRAY", statement}}},
                               {20, 30, 10}, settings));
}

}  // namespace

TEST_CASE("each faulty kernel gets its status and cause, and spares the other rows") {
  const bool on_cpu = quick_settings().device.kind == DeviceKind::cpu;
  const std::vector<std::array<std::string, 3>> faults = {
      {"submissions/drops-last-term", "wrong", "all 3500 elements are wrong"},
      {"submissions/nan-corner", "wrong", "C[69][49] is nan"},
      {"submissions/low-precision", "wrong", "precision was lowered"},
      {"submissions/needs-zeroed-c", "wrong", "added to what C held"},
      {"submissions/skips-when-filled", "wrong", "unwritten"},
      {"submissions/early-return", "unsafe", "only some work-items of a group reach this barrier"},
      {"submissions/missing-barrier", "unsafe", "missing-barrier.cl:11: a data race"},
      {"faults/shared-cell", "unsafe", "shared-cell.cl:6: a data race"},
      {"faults/alpha-beta", "wrong", "with alpha = -0.5, C[0][0] is"},
      {"submissions/wrong-stride", on_cpu ? "unsafe" : "wrong", "strides"},
      {"submissions/writes-input", "unsafe", "wrote to A[2799]"},
      {"submissions/wild-write", on_cpu ? "unsafe" : "crash", "out of bounds"},
      {"submissions/syntax-error", "build_error", "syntax-error.cl:4:19: error: expected ';'"},
      {"submissions/wrong-signature", "refused", "`float K`"},
      {"submissions/huge-local", on_cpu ? "refused" : "build_error", "use smaller tiles"},
      {"faults/huge-group", "refused", "128x128 has 16384 work-items"},
      {"faults/diagonal-only", "no_launch", "give --local and --global"}};
  KernelChoice choice;
  for (const auto& fault : faults) choice.kernels.push_back(fixture(fault[0] + ".cl"));
  choice.kernels.emplace_back("fast");
  const std::vector<Outcome> outcomes = compare(choice).run({{70, 50, 40}});
  for (size_t i = 0; i < faults.size(); i++) {
    const auto& [name, status, cause] = faults[i];
    INFO(name);
    // It is right in work-groups of one row, which inference finds where the race spoils others.
    if (name == "faults/shared-cell" && outcomes[i].launch.local.at(1) == 1) {
      CHECK(outcomes[i].ok());
      continue;
    }
    CHECK_FALSE(outcomes[i].timing);
    CHECK_THAT(verdict_of(outcomes[i]), Has(status + ": "));
    if (on_cpu || cause != "strides") CHECK_THAT(verdict_of(outcomes[i]), Has(cause));
  }
  CHECK(outcomes[faults.size()].timing);
}

TEST_CASE("stray writes are caught by guard pages and by red zones") {
  Settings settings = quick_settings();
  settings.checks_races = false;
  settings.guard_pages = GENERATE(true, false);
  CHECK(verdict_on_stray("", settings) == "ok: ");
  CHECK_THAT(verdict_on_stray("C[M * N] = 0", settings),
             Has("unsafe: the kernel wrote out of bounds at C[600]"));
  CHECK_THAT(verdict_on_stray("C[-1] = 0", settings),
             Has("unsafe: the kernel wrote out of bounds at C[-1]"));
  CHECK_THAT(verdict_on_stray("B[K * N + 262143] = 0", settings),
             Has("unsafe: the kernel wrote out of bounds at B[262443]"));
  CHECK_THAT(verdict_on_stray("B[K * N - 1] += 1", settings),
             Has("unsafe: the kernel wrote to B[299]"));
}

TEST_CASE("a CPU device catches reads one element past either end") {
  if (!on_cpu_or_say("guard pages")) return;
  CHECK_THAT(verdict_of(try_kernel({{fixture("submissions/reads-past-end.cl")}}, {9, 9, 9})),
             Has("unsafe: the kernel read out of bounds at A[81]"));
  CHECK_THAT(verdict_on_stray("(void)((volatile __global float*)B)[-1]"),
             Has("unsafe: the kernel read out of bounds at B[-1]"));
}

TEST_CASE("without guard pages, as on a GPU, the simulation finds a stray read") {
  Settings settings = quick_settings();
  settings.guard_pages = false;
  CHECK_THAT(
      verdict_of(try_kernel({{fixture("submissions/reads-past-end.cl")}}, {9, 9, 9}, settings)),
      Has("unsafe: simulated on") && Has("reads-past-end.cl:5: a read outside"));
}

TEST_CASE("each of alpha, beta and the leading dimensions is tried, in either layout") {
  const std::string right = slurp(fixture("styles/blas-signature.cl"));
  const std::string by_columns = replaced(
      replaced(right, "a[i * lda + p] * b[p * ldb + j]", "a[p * lda + i] * b[j * ldb + p]"),
      "c[i * ldc + j]", "c[j * ldc + i]");
  const std::vector<std::pair<std::string, std::string>> kernels = {
      {by_columns, "ok: "},
      {replaced(right, "= alpha * sum", "= beta == 0 ? sum : alpha * sum"),
       "wrong: with alpha = -0.5, C"},
      {replaced(right, "beta * c[i * ldc + j]", "beta * c[i * ldc]"), "wrong: with beta = 2.5, C"},
      {replaced(right, "i * lda", "i * k"), "wrong: with lda = 26 (not 10), C"},
      {replaced(by_columns, "j * ldb", "j * k"), "wrong: with ldb = 42 (not 10), C"},
      {replaced(right, "real sum = 0;", "real sum = 0; if (j == 0 && ldc > n) c[i * ldc + n] = 0;"),
       "unsafe: with ldc = 78 (not 30), the kernel wrote to C[30], which is padding"}};
  const Scratch scratch;
  KernelChoice choice;
  for (const auto& [source, verdict] : kernels)
    choice.kernels.push_back(scratch.write(std::to_string(choice.kernels.size()) + ".cl", source));
  Settings settings = quick_settings();
  settings.checks_races = false;
  settings.guard_pages = GENERATE(true, false);
  const std::vector<Outcome> outcomes = compare(choice, settings).run({{20, 30, 10}});
  for (size_t i = 0; i < kernels.size(); i++)
    CHECK_THAT(verdict_of(outcomes[i]), Has(kernels[i].second));
}

TEST_CASE("a crash is a status") {
  CHECK_THAT(verdict_on_stray("*(volatile __global float*)(size_t)(8 * M) = 0"), Has("crash: "));
}

TEST_CASE("a hang in the kernel or in the compiler is a status") {
  Settings settings = quick_settings();
  settings.timeout_seconds = 12;
  const KernelChoice choice{{fixture("faults/stray.cl")},
                            {},
                            {{"STRAY", "while (((volatile __global float*)A)[0] < 9) {}"}}};
  CHECK_THAT(verdict_of(try_kernel(choice, {8, 8, 8}, settings)),
             Has("timeout: the launch did not finish in 12 s"));
  settings.timeout_seconds = 2;
  CHECK_THAT(verdict_of(try_kernel({{fixture("faults/macro-bomb.cl")}}, {8, 8, 8}, settings)),
             Has("timeout: the build"));
}

TEST_CASE("a kernel that goes wrong only in its timed runs is caught") {
  // Only a timed turn has a finite value in C together with inputs that are not whole numbers.
  const Scratch scratch;
  const std::string source =
      replaced(slurp(fixture("submissions/one-per-item.cl")), "float sum = 0.0f;",
               "float sum = A[0] != (int)A[0] && !isnan(C[i * N + j]) ? 99 : 0;");
  Settings settings = quick_settings();
  settings.checks_races = false;
  CHECK_THAT(verdict_of(try_kernel({{scratch.write("k.cl", source)}}, {20, 30, 10}, settings)),
             Has("wrong: on uniform data, C[0][0] is"));
}

TEST_CASE("what a kernel prints is kept, up to a limit") {
  const KernelChoice choice{
      {fixture("faults/stray.cl")},
      {},
      {{"STRAY", R"(for (int n = 0; n < 3000; n++) printf("line %d\n", n))"}}};
  const Outcome outcome = try_kernel(choice, {8, 8, 8});
  CHECK(outcome.status() == Status::ok);
  CHECK_THAT(outcome.output, Has("line 0\n") && Has("[cut short]"));
  CHECK(outcome.output.size() < 5000);
}
