// Products of several launches, padding, and what a host would have supplied.

#include "base/strings.h"
#include "device/trials.h"

using namespace sgemm;

namespace {

std::vector<std::string> entries_of(const Outcome& outcome) {
  std::vector<std::string> entries;
  double total = 0;
  for (const StepShare& step : outcome.steps) {
    entries.push_back(step.entry);
    total += step.share;
  }
  CHECK(total == Approx(entries.empty() ? 0 : 1));
  return entries;
}

// A copy of a fixture with one change.
Outcome try_changed(const std::string& stem, const std::string& old_text,
                    const std::string& new_text) {
  const Scratch scratch;
  const std::string source = slurp(fixture(stem + ".cl"));
  const bool has_manifest = std::filesystem::exists(fixture(stem + ".toml"));
  const std::string manifest = has_manifest ? slurp(fixture(stem + ".toml")) : "";
  REQUIRE_THAT(source + manifest, Has(old_text));
  scratch.write("k.toml", replaced(manifest, old_text, new_text));
  return try_kernel({{scratch.write("k.cl", replaced(source, old_text, new_text))}}, {21, 35, 19});
}

using Entries = std::vector<std::string>;

}  // namespace

TEST_CASE("a transpose before the multiply is inferred, and is in the time") {
  Comparison comparison =
      compare({{fixture("steps/two-kernels.cl"), fixture("steps/tiled-transposer.cl")}});
  const std::vector<Outcome> outcomes = comparison.run({{21, 35, 19, 2}});
  CHECK(verdict_of(outcomes[0]) == "ok: ");
  CHECK(entries_of(outcomes[0]) == Entries{"flip", "mm"});
  CHECK(verdict_of(outcomes[1]) == "ok: ");
  CHECK(entries_of(outcomes[1]) == Entries{"turn", "gemm"});

  // An input that comes transposed needs no step.
  const Outcome given =
      comparison.run({.shape = {21, 35, 19}, .transposed = {false, true, false}})[0];
  CHECK((given.ok() && given.steps.empty()));
}

TEST_CASE("a transposer that does not transpose is never ok") {
  const Outcome outcome = try_changed(
      "steps/two-kernels", "flip(int P, int Q, __global const float* in, __global float* out) {",
      "flip(int P, int Q, __global const float* in, __global float* out) { P /= 2;");
  CHECK_THAT(verdict_of(outcome), Has("no_launch: ") && Has("under which flip transposes"));
}

TEST_CASE("every step of a manifest is run, checked and raced") {
  const Outcome right = try_kernel({{fixture("steps/split-k.cl")}}, {21, 35, 19});
  CHECK(verdict_of(right) == "ok: ");
  CHECK(entries_of(right) == Entries{"partial", "reduce"});
  // Nothing that an earlier call left in a buffer can stand in for this one's work.
  CHECK(try_changed("steps/split-k", "\"M\", \"PARTS\"]", "\"M\", \"PARTS - 1\"]").status() ==
        Status::wrong);
  CHECK_THAT(verdict_of(try_changed("steps/split-k", "PARTS * M * N\"", "PARTS * M * N - 1\"")),
             Has("unsafe: ") && Has("of sums, which has 2939 elements"));
  CHECK_THAT(verdict_of(try_changed("steps/split-k", "C[i] = sum;",
                                    "__local float last; last = sum; C[i] = last;")),
             Has("unsafe: ") && Has("k.cl:18: a data race"));
}

TEST_CASE("padding makes a kernel for tile multiples right on every shape") {
  KernelChoice choice{{fixture("submissions/multiples-only.cl"), fixture("styles/square-only.cl")}};
  choice.launch.infers_pad = true;
  Settings settings = quick_settings();
  settings.guard_pages = GENERATE(true, false);
  Comparison comparison = compare(choice, settings);
  const std::vector<Outcome> ragged = comparison.run({{70, 96, 64}});
  CHECK(verdict_of(ragged[0]) == "ok: ");
  CHECK_THAT(ragged[0].settings, Has("--pad 32,32,32"));
  // B has whole tiles already.
  CHECK(entries_of(ragged[0]) == Entries{"sgemm.pad", "sgemm", "sgemm.pad"});
  CHECK(ragged[1].status() == Status::ok);
  CHECK(comparison.run({{64, 96, 32}})[0].steps.empty());
}

TEST_CASE("padding keeps alpha, beta and the leading dimensions") {
  KernelChoice choice{{fixture("styles/arg-alpha.cl")}};
  choice.launch.pad = {"8", "1", "4"};
  const Outcome outcome = try_kernel(choice, {21, 35, 19});
  CHECK(verdict_of(outcome) == "ok: ");
  CHECK(outcome.steps.size() == 5);
}

TEST_CASE("a tile that the host passes is inferred") {
  const Outcome outcome = try_kernel({{fixture("styles/tile-is-argument.cl")}}, {21, 35, 19});
  CHECK(verdict_of(outcome) == "ok: ");
  CHECK_THAT(outcome.settings, Has("M,N,K,16,1088,1088 --local 16,16"));
}

TEST_CASE("a constant that the host defines is named, and a manifest can give it") {
  const Scratch scratch;
  const std::string file = scratch.write(
      "k.cl", replaced(slurp(fixture("submissions/const-tile.cl")), "T = 16", "T = EDGE"));
  const Outcome missing = try_kernel({{file}}, {9, 9, 9});
  CHECK(missing.cause == Cause::undefined_name);
  CHECK_THAT(missing.message, Has("-D EDGE=VALUE"));
  scratch.write("k.toml", "[defines]\nEDGE = 8");
  CHECK_THAT(try_kernel({{file}}, {9, 9, 9}).settings, Has("--local 8,8"));
}
