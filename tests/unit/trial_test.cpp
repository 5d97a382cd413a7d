#include <cmath>
#include <set>

#include "harness/trial/check.h"
#include "harness/trial/measure.h"
#include "harness/verify/poison.h"
#include "support/testing.h"

using namespace sgemm;

namespace {

// Multiplies on the host, and then lets a test spoil the call.
class HostProduct : public Executor {
 public:
  struct Seen {
    const Operands& operands;
    const Calls& calls;
    std::vector<float>& c;
  };

  explicit HostProduct(std::function<void(const Seen&)> spoil = nullptr, double ms = 1)
      : Executor({.name = "on the host"}), spoil_(std::move(spoil)), ms_(ms) {}

  Computed execute(const Trial& /*trial*/, const Operands& operands, const Calls& calls) override {
    first_inputs.push_back(operands.inputs().a[0]);
    c_.resize(operands.c().size());
    multiply_on_host(operands.inputs(), c_);
    if (spoil_) spoil_({operands, calls, c_});
    return {c_, poison_value(calls.finite_poison),
            std::vector<Sample>(calls.samples, {ms_, ms_, ms_})};
  }
  void release(bool /*more_follow*/) override {
    if (audit_finds) throw KernelFault(*audit_finds, "found afterwards");
  }
  bool has_guard_pages() const override { return true; }

  TrialState state(const Shape& shape = {9, 7, 40}) { return {this, trial({shape})}; }

  std::optional<Cause> audit_finds;
  std::vector<float> first_inputs;  // of each turn

 private:
  std::function<void(const Seen&)> spoil_;
  double ms_;
  std::vector<float> c_;
};

using Seen = HostProduct::Seen;

Outcome fully_checked(HostProduct& executor, const Shape& shape = {9, 7, 40}) {
  ReferenceSolver solver({});
  return check_fully(executor, executor.trial({shape}), solver);
}

std::vector<Outcome> measured(const std::vector<TrialState>& trials, const StopRule& rule) {
  ReferenceSolver solver({});
  return measure(trials, solver, rule);
}

}  // namespace

TEST_CASE("a right product passes on two kinds of data") {
  HostProduct right;
  const Outcome outcome = fully_checked(right);
  CHECK((outcome.ok() && outcome.values_right && outcome.error < 1e-7 && !outcome.timing));
  CHECK(right.first_inputs.size() == 2);
}

TEST_CASE("one wrong element is found, with its place") {
  HostProduct wrong([](const Seen& seen) { seen.c[8] += 1; });
  const Outcome outcome = fully_checked(wrong);
  CHECK(
      (outcome.cause == Cause::wrong_result && !outcome.values_right && !outcome.map.rows.empty()));
  CHECK_THAT(outcome.message, Has("on small integers, C[1][1] is"));
}

TEST_CASE("what is right on whole numbers alone has lowered its precision") {
  HostProduct rounding([](const Seen& seen) {
    for (float& value : seen.c) value = std::round(value * 64) / 64;
  });
  CHECK(fully_checked(rounding).symptom == Symptom::imprecise);
}

TEST_CASE("a kernel that leaves a filled C alone depends on C") {
  HostProduct lazy([](const Seen& seen) {
    if (seen.calls.finite_poison) std::ranges::fill(seen.c, kFinitePoison);
  });
  const Outcome outcome = fully_checked(lazy);
  CHECK((outcome.status() == Status::wrong && outcome.symptom == Symptom::depends_on_c));
}

TEST_CASE("a stray write is unsafe, and leaves right values right") {
  HostProduct stray;
  stray.audit_finds = Cause::overrun;
  const Outcome outcome = fully_checked(stray);
  CHECK((outcome.status() == Status::unsafe && outcome.hazards.overrun && outcome.values_right));
}

TEST_CASE("a crash is tried again only where the guard page left a matrix misaligned") {
  const auto crash_at_ends = [](const Seen& seen) {
    if (seen.operands.guarded_end() == GuardedEnd::end) throw KernelFault(Cause::crash, "crashed");
  };
  HostProduct executor(crash_at_ends);
  const Outcome ragged = fully_checked(executor, {3, 3, 3});
  CHECK(ragged.ok());
  CHECK_THAT(ragged.notes.at(0), Has("needs aligned buffers"));
  CHECK(fully_checked(executor, {16, 16, 16}).cause == Cause::crash);
}

TEST_CASE("a limit of the sandbox ends all checking") {
  HostProduct greedy([](const Seen&) { throw OverLimit("too much"); });
  CHECK_THROWS_AS(fully_checked(greedy), OverLimit);
}

TEST_CASE("the expected result comes from the host where CLBlast fails") {
  HostProduct broken([](const Seen&) { throw KernelFault(Cause::crash, "crashed"); });
  HostProduct right;
  TrialState clblast = broken.state();
  ReferenceSolver solver(clblast, no_progress());
  CHECK(check_fully(right, right.state().trial, solver).ok());
  CHECK((broken.first_inputs.size() == 1 && clblast.outcome.cause == Cause::crash));
}

TEST_CASE("the first fault stands, but a wrong result gives way to a graver one") {
  const auto cause_of = [](Cause first, Cause second) {
    return combined({.cause = first}, {.cause = second}).cause;
  };
  CHECK(cause_of(Cause::none, Cause::timeout) == Cause::timeout);
  CHECK(cause_of(Cause::wrong_result, Cause::none) == Cause::wrong_result);
  CHECK(cause_of(Cause::wrong_result, Cause::overrun) == Cause::overrun);
  CHECK(cause_of(Cause::race, Cause::wrong_result) == Cause::race);
}

TEST_CASE("each trial gets exactly the calls that were asked for, and its own time") {
  HostProduct quick(nullptr, 1);
  HostProduct slow(nullptr, 30);
  const std::vector<Outcome> outcomes =
      measured({quick.state(), slow.state()}, until_count(47, true));
  CHECK((outcomes[0].median_ms() == 1 && outcomes[0].timing->samples == 47));
  CHECK((outcomes[1].median_ms() == 30 && outcomes[1].timing->samples == 47));
}

TEST_CASE("a trial that goes wrong in a later turn gets no time, and the others go on") {
  int turns = 0;
  HostProduct tiring([&](const Seen& seen) { seen.c[0] += ++turns == 3 ? 1.0F : 0.0F; });
  HostProduct right;
  const std::vector<Outcome> outcomes =
      measured({tiring.state(), right.state()}, until_stable(60, true));
  CHECK((outcomes[0].status() == Status::wrong && !outcomes[0].timing && turns == 3));
  CHECK(outcomes[1].timing.value().stable);
}

TEST_CASE("a trial that passes a limit of the sandbox while it is timed fails alone") {
  HostProduct greedy([](const Seen&) { throw OverLimit("too much"); });
  HostProduct right;
  const std::vector<Outcome> outcomes =
      measured({greedy.state(), right.state()}, until_count(3, true));
  CHECK((outcomes[0].cause == Cause::over_limit && outcomes[1].timing));
}

TEST_CASE("a known overrun does not stop the timing, and an unknown one does") {
  HostProduct stray;
  stray.audit_finds = Cause::overrun;
  TrialState state = stray.state();
  CHECK(measured({state}, until_count(60, true))[0].samples.empty());
  state.may_overrun = true;
  CHECK(measured({state}, until_count(60, true))[0].samples.size() == 60);
}

TEST_CASE("trials share their inputs until the rule asks for new ones") {
  HostProduct one;
  HostProduct other;
  size_t step = 0;
  measured({one.state(), other.state()}, [&](const std::vector<Series>&) {
    const size_t index = step % 2;
    return step++ < 6 ? std::optional(Turn{.index = index, .new_inputs = index == 0})
                      : std::nullopt;
  });
  CHECK(one.first_inputs == other.first_inputs);
  CHECK(std::set(one.first_inputs.begin(), one.first_inputs.end()).size() == 3);
}

TEST_CASE("a trial's key follows its content, and nothing else") {
  const auto key_with = [](const std::function<void(Candidate&, Workload&, Launch&)>& change) {
    Candidate candidate{.source = Source::of("k.cl", "kernel")};
    Workload workload{{8, 8, 8}};
    Launch launch;
    change(candidate, workload, launch);
    return Trial{std::make_shared<const Candidate>(candidate), workload, launch}.key();
  };
  const auto unchanged = [](Candidate&, Workload&, Launch&) {};
  CHECK(key_with(unchanged) == key_with(unchanged));
  CHECK(std::set{key_with(unchanged), key_with([](Candidate& kernel, Workload&, Launch&) {
                   kernel.source = Source::of("k.cl", "other");
                 }),
                 key_with([](Candidate& kernel, Workload&, Launch&) { kernel.defines["T"] = "2"; }),
                 key_with([](Candidate&, Workload& workload, Launch&) { workload.shape.k++; }),
                 key_with([](Candidate&, Workload& workload, Launch&) { workload.seed++; }),
                 key_with([](Candidate&, Workload&, Launch& launch) { launch.local = {"8"}; })}
            .size() == 6);
}
